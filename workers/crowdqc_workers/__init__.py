"""Celery's side of crowdqc. `celery -A crowdqc_workers.app worker` runs it as any Celery app."""
