"""What a fit says of each task, and writing it."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import orjson

from crowdqc_django.db import insert_rows, update_rows
from crowdqc_django.host import accounts
from crowdqc_django.models import Attention, Label, Mode, Project, Task
from crowdqc_django.selectors import roles
from crowdqc_django.services.creative.links import links_of
from crowdqc_django.services.fitting import Fit
from crowdqc_plugin.assessment import STATUSES, Assessment
from crowdqc_plugin.budget.plan import fresh_plan

_WORST_FIRST = ("tie", "uncertain", "single", "agreed", "decided", "gold", "unlabelled")
_SKIPS_FOR_ATTENTION = 3
_MOST_PROBABILITIES = 20
_LONGEST_CONSENSUS = 200


class LabelRow(NamedTuple):
    question: str
    value: Any
    confidence: float | None
    votes: int
    status: str
    details: dict[str, Any] | None


class TaskResult(NamedTuple):
    target: int
    priority: float
    consensus: str
    confidence: float | None
    status: str
    votes: int
    attention: str
    digest: int
    id: int
    labels: Sequence[LabelRow]


def changed_results(project: Project, fit: Fit, codes: Iterable[int]) -> Iterator[TaskResult]:
    """The results that differ from what is stored, among some tasks."""
    snapshot, form, log = fit.snapshot, project.form, fit.snapshot.log
    questions = [_LabelRows(name, found) for name, found in fit.questions.items()]
    active = np.bincount(log.task[~snapshot.paused[log.worker]], minlength=len(snapshot.tasks))
    answered, wanted = active.tolist(), fit.plan.wanted.tolist()
    priorities, available = fit.plan.priority.round(3).tolist(), _people_available(project)
    # Reviewers may disagree: a review project's own labels are not the lead's to settle.
    settles = not links_of(project).serves
    fresh_wanted = fresh_plan(project.rules)[1]
    for code in codes:
        task, labels = snapshot.tasks[code], [question.row(code) for question in questions]
        status = min((row.status for row in labels), key=_WORST_FIRST.index, default="unlabelled")
        more = 0 if code in snapshot.gold else wanted[code]
        attention = _attention(project, status, more, answered[code], task.skips, available)
        if not settles and attention != Attention.SKIPPED:
            attention = ""
        priority = priorities[code]
        # Blank answers count here, or a task that nobody can answer would be paid for without end.
        if answered[code] >= max(project.max_answers, fresh_wanted):
            more = 0
        if task.asked > task.attempts:
            priority, attention = Task.ASKED_PRIORITY, ""
        target = task.attempts + more if more else 0
        state = orjson.dumps([task.changed, target, priority, attention, labels], default=list)
        digest = int.from_bytes(blake2b(state, digest_size=7).digest())
        if digest != task.digest:
            given = [row for row in labels if row.value is not None]
            text = form.describe({row.question: row.value for row in given})[:_LONGEST_CONSENSUS]
            confidence = min((row.confidence or 0 for row in given), default=None)
            votes = max((row.votes for row in labels), default=0)
            yield TaskResult(
                target,
                priority,
                text,
                confidence,
                status,
                votes,
                attention,
                digest,
                task.id,
                labels,
            )


def write_results(project: Project, results: Sequence[TaskResult], as_of: int) -> None:
    """Tasks that changed after the fit's snapshot are left for the next. Needs the lock."""
    rows = Task.objects.filter(pk__in=[result.id for result in results])
    current = set(
        rows.filter(changed__lte=as_of, host_id__isnull=False).values_list("pk", flat=True)
    )
    results = [result for result in results if result.id in current]
    update_rows(Task, TaskResult._fields[:-2], (result[:-1] for result in results))
    insert_rows(
        Label,
        ("project", "task", *LabelRow._fields),
        ((project.pk, result.id, *label) for result in results for label in result.labels),
        replacing=("task", "question"),
    )


def _attention(
    project: Project, status: str, wanted: int, answered: int, skips: int, available: int
) -> str:
    if status in ("agreed", "decided", "gold") and not wanted:
        return ""
    if wanted and skips >= max(answered + 1, min(_SKIPS_FOR_ATTENTION, available)):
        return Attention.SKIPPED
    capped = answered >= project.max_answers
    exhausted = project.mode == Mode.CONTROL and wanted and 0 < available <= answered + skips
    if status == "tie" and (capped or exhausted or not wanted or project.mode != Mode.CONTROL):
        return Attention.TIE
    if capped:
        return Attention.CAPPED
    return Attention.EXHAUSTED if exhausted else ""


def _people_available(project: Project) -> int:
    paused = project.annotators.exclude(pause="").values_list("user_id", flat=True)
    return len(
        accounts.members(project.organization_id).keys() - {*roles.lead_ids(project), *paused}
    )


class _LabelRows:
    """One question's results as plain values, to three decimals so that noise rewrites no row."""

    def __init__(self, name: str, found: Assessment) -> None:
        self.name, self.fit = name, found.consensus
        self.status = [STATUSES[code] for code in found.status.tolist()]
        self.votes = found.votes.tolist()
        # Rounded down, so that no label looks surer than it is.
        self.confidence = (np.floor(self.fit.confidence * 1000 + 1e-6) / 1000).tolist()
        self.classes = list(map(str, self.fit.classes))

    def row(self, code: int) -> LabelRow:
        value, status = self.fit.labels[code], self.status[code]
        if value is None:
            return LabelRow(self.name, None, None, self.votes[code], status, None)
        if status in ("gold", "decided"):
            return LabelRow(self.name, value, 1.0, self.votes[code], status, None)
        details = {name: column[code] for name, column in self.fit.task_details.items()}
        if self.fit.probabilities is not None:
            chances = zip(self.classes, self.fit.probabilities[code].round(3).tolist(), strict=True)
            if len(self.classes) > _MOST_PROBABILITIES:
                chances = (pair for pair in chances if pair[1])  # type: ignore[assignment]
            details["probabilities"] = dict(chances)
        confidence = min(self.confidence[code], 0.999)
        return LabelRow(self.name, value, confidence, self.votes[code], status, details or None)
