"""How accurate each person is, and when to pause them."""
