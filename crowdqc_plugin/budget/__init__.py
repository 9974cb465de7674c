"""Which answers to buy, and from whom."""
