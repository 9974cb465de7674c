"""Correcting, widening, retiring and restoring gold, with a preview and an undo."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from crowdqc_django.host import data
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Gold, Project
from crowdqc_django.services import gold as gold_service
from crowdqc_django.services import reports
from crowdqc_django.services.fitting import fit_project
from crowdqc_django.services.gold import NewGold
from crowdqc_django.services.ledger import locked, record
from crowdqc_django.services.snapshot import take_snapshot
from crowdqc_plugin.errors import CrowdqcError

REPAIRS = ("correct", "accept", "retire", "confirm")
_UNDOABLE = ("gold added", "gold corrected", "gold retired", "gold undone")


@dataclass(frozen=True)
class Effect:
    scores_changed: int
    pauses_lifted: int
    pauses_added: int
    labels_changed: int | None
    """It takes a fit, so it is None until a worker has run one: ask again."""


def repair(
    project_id: int, actor: User, task: int, how: str, result: Any = None, note: str = ""
) -> Gold:
    """`correct` to a result, `accept` it as well, `retire`, or `confirm` the gold as it is."""
    with locked(project_id) as project:
        return _repair(project, actor, task, how, result, note)


def preview(project_id: int, actor: User, task: int, how: str, result: Any = None) -> Effect:
    """What `repair` would do, found by doing it and rolling back."""
    with _rolled_back(project_id) as project:
        gold = _gold_on(project, task)
        scores, paused = _scores(gold), _paused(project)
        gold = _repair(project, actor, task, how, result, "")
        scores_after, paused_after = _scores(gold), _paused(project)
    accepted = gold.accepted if gold.state == Gold.State.ACTIVE else None
    labels = reports.request(
        project_id,
        count_changed_labels,
        task=gold.task_id,
        accepted=accepted,
        paused=sorted(paused_after),
    )
    return Effect(
        scores_changed=len({person for person, _ in scores ^ scores_after}),
        pauses_lifted=len(paused - paused_after),
        pauses_added=len(paused_after - paused),
        labels_changed=labels.result,
    )


def count_changed_labels(project: Project, task: int, accepted: Any, paused: list[int]) -> int:
    snapshot = take_snapshot(project)
    now, then = (
        fit_project(project, snapshot),
        fit_project(project, snapshot.supposing(task, accepted, paused)),
    )
    return sum(
        a != b
        for name, found in now.questions.items()
        for a, b in zip(found.consensus.labels, then.questions[name].consensus.labels, strict=True)
    )


def undo(project_id: int, actor: User, task: int, note: str = "") -> Gold:
    """Take back the last change that a lead made to a task's gold."""
    with locked(project_id) as project:
        gold = _gold_on(project, task)
        last = project.history.filter(task_number=task, action__in=_UNDOABLE).first()
        assert last, "Gold is only ever added together with its event."
        before = gold_service.snapshot(gold)
        for name, value in (last.detail["before"] or {"state": Gold.State.RETIRED}).items():
            setattr(gold, name, value)
        if gold.state in (Gold.State.ACTIVE, Gold.State.QUARANTINED):
            task_data = data.tasks(project_id, [task])[task].data
            gold.accepted = gold_service.accepted_labels(project, task, gold.results, task_data)
        return _save(project, actor, gold, "gold undone", note, before)


def _repair(project: Project, actor: User, task: int, how: str, result: Any, note: str) -> Gold:
    gold = _gold_on(project, task)
    if how not in REPAIRS:
        raise CrowdqcError(f"Unknown repair {how!r}. Use one of {', '.join(REPAIRS)}.")
    if how == "retire":
        before = gold_service.snapshot(gold)
        gold.state = Gold.State.RETIRED
        return _save(project, actor, gold, "gold retired", note, before)
    results = ([] if how == "correct" else gold.results) + ([] if how == "confirm" else [result])
    return gold_service.put(project, actor, [NewGold(task, results)], note)[0]


def _save(
    project: Project, actor: User, gold: Gold, action: str, note: str, before: dict[str, Any]
) -> Gold:
    if gold_service.snapshot(gold) != before:
        gold.save()
        record(project, actor, action, note, task_number=gold.task.number, before=before)
        gold_service.rescore(project, [gold])
    return gold


def _gold_on(project: Project, task: int) -> Gold:
    gold = project.gold.filter(task__host_id=task).select_related("task").first()
    if gold is None:
        raise CrowdqcError(f"Task {task} is not gold in this project.")
    return gold


def _scores(gold: Gold) -> set[tuple[int, bool]]:
    if gold.state == Gold.State.RETIRED:
        return set()
    return set(gold.checks.values_list("annotator", "passed"))


def _paused(project: Project) -> set[int]:
    return set(project.annotators.exclude(pause="").values_list("pk", flat=True))


@contextmanager
def _rolled_back(project_id: int) -> Iterator[Project]:
    with locked(project_id) as project:
        yield project
        transaction.set_rollback(True)
