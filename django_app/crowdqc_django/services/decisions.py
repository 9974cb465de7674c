"""A lead's say on single tasks: a final label, or one more answer."""

from collections.abc import Collection, Mapping
from typing import Any

from crowdqc_django.db import save_fields
from crowdqc_django.host import data
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Decision, Mode, Project, Task
from crowdqc_django.services.gold import accepted_labels, consensus_of
from crowdqc_django.services.ledger import locked, note_change, record
from crowdqc_django.services.log import sync_tasks
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.forms import Labels

ACTIONS = ("decide", "accept", "ambiguous", "withdraw", "ask")


def act(
    project_id: int, actor: User, task: int, action: str, result: Any = None, note: str = ""
) -> None:
    """One of `ACTIONS`, by name."""
    match action:
        case "decide":
            decide(project_id, actor, task, result, note)
        case "accept":
            accept_consensus(project_id, actor, [task], note)
        case "ambiguous":
            mark_ambiguous(project_id, actor, task, note)
        case "withdraw":
            withdraw_decision(project_id, actor, task, note)
        case "ask":
            ask_again(project_id, actor, [task], note)
        case _:
            raise CrowdqcError(f"Unknown action {action!r}. Use one of {', '.join(ACTIONS)}.")


def decide(project_id: int, actor: User, task: int, result: Any, note: str = "") -> None:
    """Make a Label Studio result the task's label. Questions that it leaves out stay open."""
    with locked(project_id) as project:
        (row,) = _tasks(project, [task])
        task_data = data.tasks(project_id, [task])[task].data
        (labels,) = accepted_labels(project, task, [result], task_data)
        _store(project, actor, {row: labels}, "decided", note)


def accept_consensus(project_id: int, actor: User, tasks: Collection[int], note: str = "") -> None:
    with locked(project_id) as project:
        rows, labels = _tasks(project, tasks), consensus_of(project, tasks)
        _store(project, actor, {row: labels[row.number] for row in rows}, "decided", note)


def mark_ambiguous(project_id: int, actor: User, task: int, note: str = "") -> None:
    """Close a task with no label."""
    with locked(project_id) as project:
        (row,) = _tasks(project, [task])
        _store(
            project, actor, {row: dict.fromkeys(project.form.questions)}, "marked ambiguous", note
        )


def withdraw_decision(project_id: int, actor: User, task: int, note: str = "") -> None:
    with locked(project_id) as project:
        (row,) = _tasks(project, [task])
        if not Decision.objects.filter(task=row).delete()[0]:
            raise CrowdqcError(f"Task {task} has not been decided.")
        note_change(project, [row.pk])
        record(project, actor, "decision withdrawn", note, task_number=task)


def ask_again(project_id: int, actor: User, tasks: Collection[int], note: str = "") -> None:
    """Put tasks at the head of the queue for one more answer each, within the budget."""
    with locked(project_id) as project:
        if project.mode != Mode.CONTROL:
            raise CrowdqcError("Only a project under control can ask for more answers.")
        rows = _tasks(project, tasks)
        note_change(project)
        for row in rows:
            row.asked, row.attention = max(row.asked, row.attempts + 1), ""
            row.priority, row.changed = Task.ASKED_PRIORITY, project.changes
            record(project, actor, "asked for another answer", note, task_number=row.number)
        save_fields(rows, ("asked", "attention", "priority", "changed"))


def _tasks(project: Project, numbers: Collection[int]) -> list[Task]:
    sync_tasks(project, numbers)
    rows = list(project.tasks.filter(host_id__in=numbers))
    if missing := sorted(set(numbers) - {row.number for row in rows}):
        raise CrowdqcError(f"Task {missing[0]} is not in this project.")
    if gold := [row.number for row in rows if row.is_gold]:
        raise CrowdqcError(f"Task {gold[0]} is gold. Correct or retire its gold instead.")
    return rows


def _store(
    project: Project, actor: User, decided: Mapping[Task, Labels], action: str, note: str
) -> None:
    for task, labels in decided.items():
        Decision.objects.update_or_create(
            task=task, defaults={"project": project, "labels": labels}
        )
        record(project, actor, action, note, task_number=task.number, labels=labels)
    pks = [task.pk for task in decided]
    Task.objects.filter(pk__in=pks).update(target=0, asked=0, attention="")
    note_change(project, pks)
