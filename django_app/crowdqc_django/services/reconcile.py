"""Finding what changed in Label Studio without passing through a request, and catching up."""

import time
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from crowdqc_django import conf
from crowdqc_django.db import batches
from crowdqc_django.host import data
from crowdqc_django.models import Mode, Project
from crowdqc_django.services import budget, enrolment, reports
from crowdqc_django.services.ledger import locked, note_change
from crowdqc_django.services.log import sync_tasks
from crowdqc_django.services.projects import follow_host

_SYNC_BATCH = 300
_REST_FOR_EACH_SECOND = 50
"""Keeps the sweep of a huge project to a small share of the database's time."""


def sweep(project: Project) -> bool:
    """Compare a project with Label Studio's tables. False if it has been deleted there."""
    started = time.monotonic()
    if data.project(project.pk) is None:
        forget(project.pk)
        return False
    size = project.size if project.mode == Mode.OFF else _compare(project)
    rest = max(conf.sweep_seconds(), _REST_FOR_EACH_SECOND * (time.monotonic() - started))
    with locked(project.pk) as now:
        follow_host(now)
        budget.refund_expired(now)
        reports.forget_old(now)
        now.checked, now.size = max(now.checked, project.changes), size
        now.sweep_at = timezone.now() + timedelta(seconds=rest)
    return True


def _compare(project: Project) -> int:
    # The slow reads come first and without the lock, which is taken only to act on what they find.
    live = project.tasks.filter(host_id__isnull=False)
    if gone := list(live.exclude(data.task_exists(project.pk)).values_list("pk", flat=True)):
        with locked(project.pk) as now:
            enrolment.retire(now, gone)
    if data.unknown_tasks(project.pk, live):
        with locked(project.pk) as now:
            enrolment.enrol(now, data.unknown_tasks(project.pk, live))
            note_change(now, wide=True)
    differing = sorted(
        data.tasks_that_differ(project.pk, project.answers.all(), project.model_version)
    )
    for some in batches(differing, 5000):
        with locked(project.pk) as now:
            if len(differing) <= _SYNC_BATCH:
                sync_tasks(now, some)
            else:
                live.filter(host_id__in=some, unsynced=False).update(unsynced=True)
                note_change(now, wide=True)
    return data.project_size(project.pk)


def backfill(project_id: int, seconds: float) -> None:
    """Read waiting tasks into the log for a while. Each batch commits, so a kill loses little."""
    deadline = time.monotonic() + seconds
    waiting = Project(pk=project_id).tasks.filter(unsynced=True).values_list("number", flat=True)
    while time.monotonic() < deadline and (numbers := list(waiting[:_SYNC_BATCH])):
        started = time.monotonic()
        with locked(project_id) as project:
            sync_tasks(project, numbers)
        if connection.vendor == "sqlite":
            # Its waiting writers only poll, so they get a turn only if the lock is left free.
            time.sleep((time.monotonic() - started) / 4)


def forget(project_id: int) -> None:
    """Drop all that crowdqc holds on a deleted project, without loading it row by row."""
    with transaction.atomic():
        for relation in Project._meta.related_objects:
            rows = relation.field.model._base_manager.filter(**{relation.field.name: project_id})
            rows._raw_delete(rows.db)
        Project.objects.filter(pk=project_id).delete()
