"""The commands that need the server. Each loads Django only when it runs."""
