"""Tables of the records pages."""
