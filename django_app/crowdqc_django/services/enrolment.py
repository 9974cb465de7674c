"""Keeping crowdqc's list of tasks the same as Label Studio's. The project must be locked."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import uuid4

from django.db.models import Count, Q

from crowdqc_django.db import batches, insert_rows
from crowdqc_django.models import Answer, Assignment, Label, Project, Task
from crowdqc_django.services import budget
from crowdqc_django.services.ledger import note_change
from crowdqc_plugin.budget.plan import fresh_plan


def enrol(project: Project, tasks: Sequence[tuple[int, datetime, bool]]) -> None:
    """Queue new tasks, given as id, creation time and whether they have annotations.

    Those with annotations wait until these have been read and fitted.
    """
    if not tasks:
        return
    note_change(project)
    priority, wanted = fresh_plan(project.rules)
    names = ("number", "host_id", "host_created_at", "unsynced", "target")
    insert_rows(
        Task,
        ("project", "changed", "priority", *names),
        (
            (
                project.pk,
                project.changes,
                priority,
                pk,
                pk,
                at,
                annotated,
                0 if annotated else wanted,
            )
            for pk, at, annotated in tasks
        ),
    )
    project.task_count += len(tasks)
    project.unanswered += len(tasks)
    project.size += len(tasks)


def retire(project: Project, tasks: Collection[int]) -> None:
    """Withdraw the labels of deleted tasks. Their pay and gold history stay."""
    if not tasks:
        return
    for some in batches(list(tasks), 5000):
        held = Assignment.objects.filter(task__in=some, state=budget.RESERVED)
        budget.refund(project, held.select_related("task"))
        Label.objects.filter(task__in=some).delete()
        Answer.objects.filter(task__in=some).update(annotation_id=None, stands=False, problems=None)
        Task.objects.filter(pk__in=some).update(
            host_id=None, target=0, asked=0, attention="", unsynced=False
        )
    project.gold_stamp = uuid4()
    recount(project)
    note_change(project, wide=True)


def recount(project: Project) -> None:
    totals = project.tasks.filter(host_id__isnull=False, is_gold=False).aggregate(
        tasks=Count("*"), unanswered=Count("pk", filter=Q(attempts=0, held=0))
    )
    project.task_count, project.unanswered = totals["tasks"], totals["unanswered"]
