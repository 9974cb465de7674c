"""The scheduler: it asks the database what is due, and sends a message for each.

Web requests never talk to the broker, so a broker that is slow or down cannot hold up labelling.
"""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

from crowdqc_django.services import jobs

logger = logging.getLogger("crowdqc")

POLL_SECONDS = 0.15
_PAUSE_AFTER_FAULT = 2


class Scheduler(threading.Thread):
    def __init__(self, send: Callable[[int, str], object]) -> None:
        super().__init__(name="crowdqc-scheduler", daemon=True)
        self._send = send

    def run(self) -> None:
        while True:
            try:
                for lane_id, ticket in jobs.claim_due():
                    self._send(lane_id, str(ticket))
            except Exception as fault:
                logger.warning("The scheduler will try again after: %s", fault)
                connection.close()
                time.sleep(_PAUSE_AFTER_FAULT)
            time.sleep(POLL_SECONDS)
