"""Which background work is due, and running it.

The database says what is due. A message only names a lane and a ticket, so one that is lost is
sent again and one that repeats does nothing.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import UUID, uuid4

from django.db import DatabaseError, connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from crowdqc_django import conf
from crowdqc_django.models import Lane, Mode, Project, Report
from crowdqc_django.services import alerts, reconcile, refit, reports

logger = logging.getLogger("crowdqc")

LEASE = timedelta(seconds=8)
"""How long after its worker's last sign of life, or its message, a lane is offered again."""

_BACKFILL_SLICE = 10
_REST_AFTER_ERROR = 5


def claim_due() -> Iterator[tuple[int, UUID]]:
    """A ticket for each lane that has work and nobody on it. Several schedulers may call this."""
    now = timezone.now()
    busy = Lane.objects.filter(name=Lane.Name.BULK, ticket__isnull=False, free_at__gt=now)
    for lane in _lanes_with_work().filter(free_at__lte=now).order_by("free_at"):
        if lane.name == Lane.Name.BULK and (_may_wait(lane) or busy.count() >= conf.bulk_jobs()):
            continue
        # A message that has not been taken up may only be queued, so its ticket stays good.
        ticket = uuid4() if lane.running or lane.ticket is None else lane.ticket
        unchanged = Lane.objects.filter(pk=lane.pk, free_at=lane.free_at)
        if unchanged.update(ticket=ticket, running=False, free_at=now + LEASE):
            yield lane.pk, ticket


def _lanes_with_work() -> QuerySet[Lane]:
    on = ~Q(project__mode=Mode.OFF)
    large = Q(project__size__gt=conf.large_project())
    upkeep = (on & Q(project__changes__gt=F("project__settled"))) | Q(
        project__sweep_at__lte=timezone.now()
    )
    unpublished = on & Q(project__changes__gt=F("project__published"))
    lanes = Lane.objects.select_related("project").annotate(
        report_wanted=Exists(Report.objects.filter(project=OuterRef("project"), wanted=True))
    )
    quick = Q(name=Lane.Name.QUICK) & (unpublished | (~large & upkeep))
    return lanes.filter(
        quick | (Q(name=Lane.Name.BULK) & (Q(report_wanted=True) | (large & upkeep)))
    )


def _may_wait(lane: Lane) -> bool:
    """A full fit that would only polish quick results rests for longer than it works."""
    project = lane.project
    if vars(lane)["report_wanted"] or project.wide_change > project.settled or not lane.finished_at:
        return False
    return timezone.now() < lane.finished_at + timedelta(seconds=5 + 4 * lane.seconds)


def run(lane_id: int, ticket: UUID) -> None:
    mine = Lane.objects.filter(pk=lane_id, ticket=ticket)
    if not mine.filter(running=False).update(running=True, free_at=timezone.now() + LEASE):
        return
    lane, started, error = Lane.objects.get(pk=lane_id), time.monotonic(), ""
    try:
        with _heartbeat(mine):
            work(lane.project_id, lane.name)
    except Exception as failure:
        logger.exception("project=%s lane=%s failed", lane.project_id, lane.name)
        error = type(failure).__name__
    seconds, now = time.monotonic() - started, timezone.now()
    logger.info("project=%s lane=%s seconds=%.2f", lane.project_id, lane.name, seconds)
    # Resting lets a burst of answers gather into one fit.
    rest = _REST_AFTER_ERROR if error else min(seconds, 0.4)
    mine.update(
        ticket=None,
        running=False,
        free_at=now + timedelta(seconds=rest),
        finished_at=now,
        seconds=seconds,
        error=error,
    )


def work(project_id: int, lane: str) -> None:
    project = Project.objects.get(pk=project_id)
    if project.large == (lane == Lane.Name.BULK):
        catch_up(project)
    elif project.large and project.mode != Mode.OFF:
        refit.refit_recent(project_id)
    if lane == Lane.Name.QUICK:
        alerts.send_due(project_id)
    if lane == Lane.Name.BULK:
        reports.build_wanted(project_id)


def catch_up(project: Project) -> None:
    """One round of sweep, backfill and full fit. A long backfill takes several rounds."""
    due = project.check_wanted > project.checked or project.sweep_at <= timezone.now()
    if (due and not reconcile.sweep(project)) or project.mode == Mode.OFF:
        return
    was_large = project.large
    project.refresh_from_db()
    if project.large == was_large and project.changes > project.settled:
        reconcile.backfill(project.pk, _BACKFILL_SLICE)
        refit.refit_all(project.pk)


def finish(project_id: int) -> None:
    """Do a project's pending work here and now, without a worker."""
    while (project := Project.objects.filter(pk=project_id).exclude(mode=Mode.OFF).first()) and (
        project.changes > project.settled
    ):
        catch_up(project)
    reports.build_wanted(project_id)


@contextmanager
def _heartbeat(lane: QuerySet[Lane]) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        while not done.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError):
                lane.update(free_at=timezone.now() + LEASE)
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
