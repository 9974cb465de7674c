"""The Quality pages."""
