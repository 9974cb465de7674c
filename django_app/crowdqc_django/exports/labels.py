"""One row a task: as a table, or as Label Studio's own JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from crowdqc_django.exports.files import TABLES, File, table
from crowdqc_django.exports.own_ids import OwnId
from crowdqc_django.exports.sources import Source, TaskLabels
from crowdqc_django.services.task_results import LabelRow
from crowdqc_plugin.forms import Form
from crowdqc_plugin.kinds.base import Kind

STYLES = (*TABLES, "label_studio")
SETTLED = ("agreed", "decided", "gold")

_MOST_CLASS_COLUMNS = 20


def labels_file(source: Source, style: str, id_field: str = "", settled: bool = False) -> File:
    own, form = OwnId.of(source, id_field), source.form
    tasks = (task for task in source.tasks() if not settled or _is_settled(task))
    stem = f"project-{source.project.pk}-labels"
    stem += f"-snapshot-{source.snapshot.pk}" if source.snapshot else ""
    if style == "label_studio":
        return File(stem, "json", _json_list(_as_host_task(form, task) for task in tasks))
    several = len(form.questions) > 1
    questions = [
        _Columns(kind, f"{name}." if several else "", style == "csv")
        for name, kind in form.questions.items()
    ]
    names = ["task", *own.names, *(name for question in questions for name in question.names)]
    return table(stem, style, names, (_row(task, own, questions) for task in tasks))


def _is_settled(task: TaskLabels) -> bool:
    """A question without a vote, such as one that the form hid, does not hold a task back."""
    answered = [row for row in task.labels if row.status != "unlabelled"]
    return any(row.value is not None for row in answered) and all(
        row.status in SETTLED for row in answered
    )


class _Columns:
    """One question's part of a row. In a spreadsheet, each of a few classes gets a column."""

    def __init__(self, kind: Kind, prefix: str, spread: bool) -> None:
        self.is_choice, control = kind.name == "choice", kind.form_control
        classes = control.options() if spread and self.is_choice and not control.dynamic else []
        self.classes = classes if len(classes) <= _MOST_CLASS_COLUMNS else []
        chances = [f"p({name})" for name in self.classes] or ["probabilities"]
        self.names = [prefix + n for n in ("label", "confidence", "votes", "status", *chances)]

    def cells(self, row: LabelRow) -> list[Any]:
        chances = (row.details or {}).get("probabilities")
        if self.is_choice and row.value is not None and row.status in ("gold", "decided"):
            chances = {row.value: 1.0}
        spread = [chances and chances.get(name, 0.0) for name in self.classes]
        return [row.value, row.confidence, row.votes, row.status, *(spread or [chances])]


def _row(task: TaskLabels, own: OwnId, questions: Sequence[_Columns]) -> list[Any]:
    cells = [task.number, *own.cells(task.data)]
    for question, row in zip(questions, task.labels, strict=True):
        cells += question.cells(row)
    return cells


def _as_host_task(form: Form, task: TaskLabels) -> dict[str, Any]:
    about = {
        row.question: {"label": row.value, "confidence": row.confidence, "votes": row.votes}
        | {"status": row.status, **(row.details or {})}
        for row in task.labels
    }
    written = {"id": task.number, "data": task.data, "crowdqc": about}
    # Converters drop the status, so a tie's arbitrary winner would pass for a label.
    labels = {r.question: r.value for r in task.labels if r.value is not None}
    if not labels or any(row.status == "tie" for row in task.labels):
        # With an empty list, converters would write it as an item that has nothing in it.
        return written
    # An import takes every annotation as ground truth unless it says otherwise.
    annotation = {"id": task.number, "result": form.write(labels, task.data), "ground_truth": False}
    return written | {"annotations": [annotation]}


def _json_list(items: Iterable[Any]) -> Iterator[str]:
    lines, separator = map(json.dumps, items), "\n"
    yield "["
    while batch := list(islice(lines, 500)):
        yield separator + ",\n".join(batch)
        separator = ",\n"
    yield "\n]\n"
