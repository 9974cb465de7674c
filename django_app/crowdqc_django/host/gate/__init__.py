"""The gate: one middleware that guards Label Studio's routes and notices what they change."""
