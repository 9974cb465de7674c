"""Analyses of a labelling job, and the sections that show them in pages and reports."""
