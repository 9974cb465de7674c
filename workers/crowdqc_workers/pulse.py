"""The thread beside a worker: it reports life, and as a scheduler sends out the work that is due.

Web requests never talk to the broker, so a broker that is slow or down cannot hold up labelling.
"""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.db import DatabaseError, connections

from crowdqc_django.operations import broker, heartbeats
from crowdqc_django.operations.heartbeats import Role
from crowdqc_django.services import jobs

logger = logging.getLogger("crowdqc")

POLL_SECONDS = 0.15
_PAUSE_AFTER_FAULT = 2


class Pulse(threading.Thread):
    def __init__(
        self, roles: list[str], send: Callable[[int, str], object], alive_file: Path | None
    ) -> None:
        super().__init__(name=f"{socket.gethostname()}:{os.getpid()}", daemon=True)
        self._roles, self._send, self._alive_file = roles, send, alive_file
        self.stopping, self._busy = threading.Event(), threading.Lock()
        self._next_beat, self._fault = 0.0, ""

    def run(self) -> None:
        self._database = connections["default"]
        self._database.inc_thread_sharing()
        go_on = self._busy.release
        os.register_at_fork(before=self._hold_still, after_in_parent=go_on, after_in_child=go_on)
        while not self.stopping.is_set():
            with self._busy:
                pause = self._round()
            self.stopping.wait(pause)
        with self._busy, suppress(DatabaseError):
            heartbeats.sign_off(self.name)

    def _hold_still(self) -> None:
        """A pool process that replaces a dead one must inherit no open database or held lock."""
        self._busy.acquire()
        self._database.close()

    def _round(self) -> float:
        """Gives the seconds until the next."""
        try:
            if time.monotonic() >= self._next_beat:
                self._beat()
            if Role.SCHEDULER in self._roles:
                for lane_id, ticket in jobs.claim_due():
                    self._send(lane_id, str(ticket))
        except Exception as fault:
            self._report(str(fault).partition("\n")[0] or type(fault).__name__)
            self._database.close()
            self._next_beat = 0
            return _PAUSE_AFTER_FAULT
        return POLL_SECONDS

    def _beat(self) -> None:
        self._next_beat = time.monotonic() + heartbeats.EVERY_SECONDS
        fault = broker.fault()
        for role in self._roles:
            heartbeats.beat(role, self.name, broker=not fault)
        if fault:
            raise ConnectionError(fault)
        if self._alive_file:
            self._alive_file.touch()
        self._report("")

    def _report(self, fault: str) -> None:
        """Once for each fault and once at its end, however long it lasts."""
        if fault != self._fault:
            logger.warning("%s", f"Will keep trying after: {fault}" if fault else "Working again.")
        self._fault = fault
