"""Consensus on spans of text, by a sequence model."""
