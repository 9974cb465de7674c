"""Tables of the workspace pages."""
