"""Watching a running server: heartbeats, diagnosis, health, metrics and logs."""
