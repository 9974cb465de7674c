"""The verdict on each row of an uploaded gold file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any, Literal, TypeAlias

from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.gold_cells import AmbiguousCell, accepted_labels
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import listed, shortened
from crowdqc_plugin.formats.task_matching import ProjectTask
from crowdqc_plugin.forms import Form, Labels
from crowdqc_plugin.kinds.base import Item, TaskData

Status: TypeAlias = Literal["matched", "unchanged", "unmatched", "ambiguous", "conflicting"]

MOST_ACCEPTED = 50


@dataclass(frozen=True)
class TaskGold:
    accepted: Sequence[Sequence[Item]]
    """Label Studio results, any one of which is right."""
    explanation: str = ""
    labels: Sequence[Labels] = ()
    """The same answers, holding only the questions that the file gave."""


@dataclass(frozen=True)
class PreviewRow:
    row: int
    key: str
    status: Status
    reason: str = ""
    task: int | None = None
    answer: str = ""
    gold: TaskGold | None = None


def without_task(row: PreviewRow, matches: Sequence[ProjectTask], by: str | None) -> PreviewRow:
    if matches:
        ids = listed(task for task, _ in matches)
        return replace(row, status="ambiguous", reason=f"Several tasks match it, such as {ids}.")
    return replace(
        row, reason=f"No task has this {by or 'id'}." if row.key else "It names no task."
    )


def read_row(row: PreviewRow, task: ProjectTask, cells: Any, note: str, form: Form) -> PreviewRow:
    row, data = replace(row, task=task[0]), task[1]
    try:
        read = _from_cells if isinstance(cells, dict) else _from_annotations
        accepted = list({name_key(one): one for one in read(cells, data, form) if one}.values())
    except MalformedAnswer as error:
        status: Status = "ambiguous" if isinstance(error, AmbiguousCell) else "unmatched"
        return replace(row, status=status, reason=shortened(str(error), 400))
    if not accepted:
        return replace(row, reason="It has no answer.")
    row = replace(row, answer=" or ".join(map(form.describe, accepted)))
    if (
        len(accepted) > 1
        and isinstance(cells, list)
        and not any(a.get("ground_truth") for a in cells)
    ):
        reason = "Its annotations disagree, and none is marked as ground truth."
        return replace(row, status="conflicting", reason=reason)
    results = [form.write(dict(labels), data) for labels in accepted]
    for labels, result in zip(accepted, results, strict=True):
        if hidden := labels.keys() - form.read(result, data).labels.keys():
            return replace(row, reason=f"The form does not ask {listed(hidden)} with this answer.")
    return replace(row, status="matched", gold=TaskGold(results, note, accepted))


def _from_cells(cells: Mapping[str, Any], data: TaskData, form: Form) -> list[Labels]:
    options = []
    for question, cell in cells.items():
        try:
            options.append(accepted_labels(form.questions[question], cell, data))
        except MalformedAnswer as error:
            raise type(error)(f"{question}: {error}") from error
    if prod(map(len, options)) > MOST_ACCEPTED:
        raise MalformedAnswer(f"It accepts more than the limit of {MOST_ACCEPTED} answers.")
    return [dict(zip(cells, labels, strict=True)) for labels in product(*options)]


def _from_annotations(annotations: Sequence[Any], data: TaskData, form: Form) -> list[Labels]:
    chosen = [a for a in annotations if a.get("ground_truth")] or annotations
    readings = [form.read(annotation.get("result"), data) for annotation in chosen]
    for question, problem in (item for reading in readings for item in reading.problems.items()):
        raise MalformedAnswer(f"{question}: {problem}")
    return [reading.labels for reading in readings]


def agreeing(rows: Sequence[PreviewRow]) -> list[PreviewRow]:
    """Rows about one task must all be read, and all say the same."""
    by_task: dict[int | None, list[PreviewRow]] = {}
    for row in rows:
        if row.gold or row.status in ("ambiguous", "conflicting"):
            by_task.setdefault(row.task, []).append(row)
    settled = {}
    for same in (some for task, some in by_task.items() if task is not None and len(some) > 1):
        golds = [row.gold for row in same]
        answers = {frozenset(map(name_key, gold.labels)) if gold else None for gold in golds}
        note = "\n".join(sorted({gold.explanation for gold in golds if gold} - {""}))
        reason = (
            f"Rows {listed(row.row for row in same)} give this task different answers. "
            'If either is right, write them in one cell with "or".'
        )
        for row in (row for row in same if row.gold):
            if len(answers) > 1:
                settled[row.row] = replace(row, status="conflicting", reason=reason, gold=None)
            elif row.gold and row is same[0]:
                settled[row.row] = replace(row, gold=replace(row.gold, explanation=note))
            else:
                settled[row.row] = replace(
                    row, status="unchanged", reason=f"It repeats row {same[0].row}."
                )
    return [settled.get(row.row, row) for row in rows]


def against(
    row: PreviewRow, known: TaskGold | None, data: TaskData, form: Form, overwrite: bool
) -> PreviewRow:
    if known is None or row.gold is None or row.status != "matched":
        return row
    old, new = ([form.read(r, data).labels for r in gold.accepted] for gold in (known, row.gold))
    if set(map(name_key, old)) != set(map(name_key, new)):
        before = " or ".join(map(form.describe, old))
        if overwrite:
            return replace(row, reason=f"It replaces the gold answer {before}.")
        return replace(row, status="conflicting", reason=f"The task's gold answer is {before}.")
    if row.gold.explanation in ("", known.explanation):
        return replace(row, status="unchanged", reason="The task already has this gold answer.")
    return replace(row, reason="Only the explanation changes.")
