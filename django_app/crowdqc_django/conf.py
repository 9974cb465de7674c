"""The operator's settings, which come from the environment."""

import os

from crowdqc_plugin.errors import CrowdqcError


def redis_url() -> str | None:
    """Celery's broker. Without one, `crowdqc serve` runs its own worker."""
    url = os.environ.get("CROWDQC_REDIS_URL") or None
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise CrowdqcError("CROWDQC_REDIS_URL must start with redis:// or rediss://.")
    return url


def large_project() -> int:
    """Past this many tasks and answers, full fits move to the background."""
    return _count("CROWDQC_LARGE_PROJECT", 25_000)


def bulk_jobs() -> int:
    """How many long jobs may run at once. Keep it below the number of worker processes."""
    return _count("CROWDQC_BULK_JOBS", 1)


def sweep_seconds() -> int:
    """The shortest time between two comparisons of a project with Label Studio's tables."""
    return _count("CROWDQC_SWEEP_SECONDS", 30)


def _count(name: str, default: int) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal() or int(text) < 1:
        raise CrowdqcError(f"{name} must be a whole number from 1, not {text!r}.")
    return int(text)


def validate() -> None:
    """Refuse a bad setting at start-up, not at its first use."""
    for setting in (redis_url, large_project, bulk_jobs, sweep_seconds):
        setting()
