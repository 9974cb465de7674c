"""Celery's process pool, made to outlive the death of an idle process."""

import fcntl
import tempfile
from typing import Any

from billiard.pool import Pool
from celery.concurrency.prefork import TaskPool


class _MortalLock:
    """A lock between processes that the kernel releases when its holder dies."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  It lives as long as the pool.

    def acquire(self) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_EX)

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN)


class _SharedQueuePool(Pool):
    _inqueue: Any

    def _setup_queues(self) -> None:
        super()._setup_queues()  # type: ignore[misc]
        # Without Redis the processes share one queue, and one of them holds its lock while it
        # waits. Killed there, it would leave the others waiting for ever.
        self._inqueue._rlock = _MortalLock()


class SturdyPool(TaskPool):
    BlockingPool: Any = _SharedQueuePool
