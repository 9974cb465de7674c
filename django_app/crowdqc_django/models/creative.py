"""Tables of the creative pages."""
