"""A quality audit of answers that were collected without crowdqc."""
