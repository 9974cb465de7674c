"""The REST API, under /api/crowdqc/."""
