"""The Django app that runs inside Label Studio."""
