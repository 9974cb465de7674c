"""The lock that orders a project's changes, and the records that each change leaves."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.utils import timezone

from crowdqc_django.host.accounts import User
from crowdqc_django.models import Annotator, Event, Project, Task
from crowdqc_plugin.errors import CrowdqcError

LONGEST_NOTE = 2000


@contextmanager
def locked(project_id: int) -> Iterator[Project]:
    """A transaction that holds the project's row, and saves what was changed on it.

    One lock for each project, always taken first, keeps the budget exact and rules out deadlock.
    Do not nest it: pass the project on.
    """
    with transaction.atomic():
        project = Project.objects.select_for_update(no_key=True).get(pk=project_id)
        before = dict(vars(project))
        yield project
        changed = {name: now for name, now in vars(project).items() if before.get(name) != now}
        if changed and not transaction.get_rollback():
            Project.objects.filter(pk=project_id).update(**changed)


def note_change(project: Project, tasks: Collection[int] = (), wide: bool = False) -> None:
    """Mark results as pending: those of some tasks, or with `wide` all of them."""
    if not project.pending:
        project.behind_since = timezone.now()
    project.changes += 1
    if wide:
        project.wide_change = project.changes
    if tasks:
        Task.objects.filter(pk__in=tasks).update(changed=project.changes)


def record(
    project: Project,
    actor: User | None,
    action: str,
    note: str = "",
    annotator: Annotator | None = None,
    task_number: int | None = None,
    **detail: Any,
) -> Event:
    """Add to the history. With no actor, crowdqc acted by its own rules."""
    if len(note) > LONGEST_NOTE:
        raise CrowdqcError(f"A note may have {LONGEST_NOTE} characters at most, not {len(note)}.")
    return Event.objects.create(
        project=project,
        actor=actor.email if actor else "",
        action=action,
        annotator=annotator,
        task_number=task_number,
        note=note,
        detail=detail,
    )
