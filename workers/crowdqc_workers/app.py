"""The Celery app and its one task."""

import os
from typing import Any
from uuid import UUID

import django
from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdqc_django.settings")
django.setup()

from crowdqc_django import conf  # noqa: E402
from crowdqc_django.services import jobs  # noqa: E402
from crowdqc_workers.schedule import Scheduler  # noqa: E402

app = Celery("crowdqc", broker=conf.redis_url() or "memory://")
app.conf.update(
    task_default_queue="crowdqc",
    task_ignore_result=True,
    # The scheduler sends again whatever is lost, so nothing needs a retry or a late ack.
    task_publish_retry=False,
    worker_prefetch_multiplier=1 if conf.redis_url() else 0,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=bool(conf.redis_url()),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={} if conf.redis_url() else {"polling_interval": 0.02},
    crowdqc_scheduler=True,
)


@app.task(name="crowdqc.run_lane", expires=60)
def run_lane(lane_id: int, ticket: str) -> None:
    jobs.run(lane_id, UUID(ticket))


scheduler = Scheduler(run_lane.delay)


@signals.worker_ready.connect
def _start_scheduler(**_: Any) -> None:
    if app.conf.crowdqc_scheduler:
        scheduler.start()
