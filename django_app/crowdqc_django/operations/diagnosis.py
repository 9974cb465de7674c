"""What is wrong with a running installation."""

from collections.abc import Iterator
from datetime import datetime

from django.core.checks import CheckMessage
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from crowdqc_django.models import Lane, Mode, Project
from crowdqc_django.operations import broker, heartbeats
from crowdqc_django.operations.findings import Fault, database_fault
from crowdqc_django.operations.heartbeats import Role

_BEHIND_SECONDS = 600


def missing_migrations() -> list[str]:
    executor = MigrationExecutor(connection)
    return [str(step) for step, _ in executor.migration_plan(executor.loader.graph.leaf_nodes())]


def lag_seconds(project: Project, now: datetime) -> float:
    """How long the oldest change that results do not reflect has waited."""
    since = project.behind_since if project.pending else None
    return max(0.0, (now - since).total_seconds()) if since else 0.0


def diagnose() -> Iterator[CheckMessage]:
    if fault := broker.fault():
        yield Fault.BROKER.found(fault)
    try:
        if missing := missing_migrations():
            yield Fault.MIGRATION.found(
                f"The database lacks {len(missing)} migration(s), from {missing[0]} on."
            )
            return
        yield from (f for f in processes() if not fault or f.id != Fault.BROKER.id)
        yield from _projects()
    except DatabaseError as error:
        yield database_fault(error)


def processes() -> Iterator[CheckMessage]:
    """From heartbeats alone, so that a web request may ask."""
    silence = f"has shown life in the last {heartbeats.DEAD_AFTER.seconds} seconds"
    workers, schedulers = (list(heartbeats.alive(role)) for role in (Role.WORKER, Role.SCHEDULER))
    if not workers:
        yield Fault.WORKER.found(f"No worker {silence}, so labels and trust are not updated.")
    elif not schedulers:
        yield Fault.SCHEDULER.found(f"No scheduler {silence}, so the workers get no work.")
    if cut_off := sorted({p.name for p in workers + schedulers if not p.facts["broker"]}):
        yield Fault.BROKER.found(f"Redis does not answer {', '.join(cut_off)}.")


def _projects() -> Iterator[CheckMessage]:
    followed, now = Project.objects.exclude(mode=Mode.OFF).order_by("pk"), timezone.now()
    for lane in Lane.objects.filter(project__in=followed).exclude(error="").order_by("pk"):
        yield Fault.FAILING.found(
            f"The last {lane.name} job of project {lane.project_id} failed with {lane.error}."
        )
    for project in followed:
        if (lag := lag_seconds(project, now)) > _BEHIND_SECONDS:
            yield Fault.BEHIND.found(f"Project {project.pk} is {lag / 60:.0f} minutes behind.")
    if followed.filter(mode=Mode.CONTROL).exists() and heartbeats.signup_is_open():
        yield Fault.OPEN_SIGNUP.found(
            "Anyone can sign up while a project is controlled, so a paused person can start again"
            " under a new name."
        )
