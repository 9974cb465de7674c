"""Everything that imports Label Studio."""
