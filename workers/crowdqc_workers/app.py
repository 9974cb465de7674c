"""The Celery app and its one task."""

import os
import signal
import warnings
from typing import Any
from uuid import UUID

import django
from celery import Celery, signals
from celery.worker import state
from django.apps import apps

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdqc_django.settings")
if not apps.ready:
    django.setup()

from crowdqc_django import conf
from crowdqc_django.operations import broker
from crowdqc_django.operations.heartbeats import Role
from crowdqc_django.services import jobs
from crowdqc_workers.pulse import Pulse

# Celery's concern is pickled messages, and only JSON is accepted.
warnings.filterwarnings("ignore", r"\s*You're running the worker with superuser privileges")

app = Celery("crowdqc", broker=conf.redis_url() or "memory://localhost/")
app.conf.update(
    task_default_queue="crowdqc",
    task_ignore_result=True,
    worker_pool="crowdqc_workers.pool:SturdyPool",
    # The scheduler sends again whatever is lost, so nothing needs a retry or a late ack.
    task_publish_retry=False,
    worker_prefetch_multiplier=1 if conf.redis_url() else 0,
    worker_enable_remote_control=bool(conf.redis_url()),
    # This concerns only late acks, but Celery warns at each reconnection until it is set.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options=broker.TIMEOUTS if conf.redis_url() else {"polling_interval": 0.02},
    crowdqc_scheduler=True,
    crowdqc_alive_file=None,
)


@app.task(name="crowdqc.run_lane", expires=60)
def run_lane(lane_id: int, ticket: str) -> None:
    jobs.run(lane_id, UUID(ticket))


def pulse(*roles: str) -> Pulse:
    return Pulse(list(roles), run_lane.delay, app.conf.crowdqc_alive_file)


@signals.setup_logging.connect
def _keep_logging(**_: Any) -> None:
    """With a receiver here, Celery leaves Label Studio's log format and levels alone."""


@signals.worker_ready.connect
def _start_pulse(**_: Any) -> None:
    thread = pulse(Role.WORKER, *([Role.SCHEDULER] if app.conf.crowdqc_scheduler else []))
    thread.start()

    def finish_jobs_then_stop(*_: object) -> None:
        """As Celery's own handler, without its announcements. A second Ctrl-C stops at once."""
        state.should_stop = os.EX_OK  # type: ignore[assignment]
        thread.stopping.set()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, finish_jobs_then_stop)
    signals.worker_shutdown.connect(lambda **_: thread.join(2), weak=False)
