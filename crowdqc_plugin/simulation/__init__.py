"""Simulated crowds, and replays of real ones."""
