"""What changed between a snapshot and a later one, or today's labels."""

from collections import Counter
from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from crowdqc_django.exports.files import File, table
from crowdqc_django.exports.own_ids import OwnId
from crowdqc_django.exports.sources import Source, TaskLabels
from crowdqc_django.models import Project
from crowdqc_django.services.task_results import LabelRow

CHANGES = ("changed", "added", "removed", "status")
_MOST_SHOWN = 100
_NOTHING = LabelRow("", None, None, 0, "unlabelled", None)


class Difference(NamedTuple):
    task: TaskLabels
    question: str
    change: str
    before: LabelRow
    after: LabelRow


def differences(old: Source, new: Source) -> Iterator[Difference]:
    """A label that only gained votes or confidence has not changed."""
    both = merge(_numbered(old, 0), _numbered(new, 1))
    for _, group in groupby(both, itemgetter(0)):
        sides: tuple[dict[str, LabelRow], ...] = ({}, {})
        for _, side, task in group:
            sides[side].update((row.question, row) for row in task.labels)
        for question in sides[0] | sides[1]:
            before, after = (labels.get(question, _NOTHING) for labels in sides)
            if change := _change(before, after):
                yield Difference(task, question, change, before, after)


def _numbered(source: Source, side: int) -> Iterator[tuple[int, int, TaskLabels]]:
    return ((task.number, side, task) for task in source.tasks())


def _change(before: LabelRow, after: LabelRow) -> str:
    if before.value == after.value:
        return "" if before.status == after.status else "status"
    if before.value is None:
        return "added"
    return "removed" if after.value is None else "changed"


def differences_file(old: Source, new: Source, style: str, id_field: str = "") -> File:
    own = OwnId.of(old, id_field)
    names = ["task", *own.names, "question", "change"]
    names += ["label_before", "label_after", "status_before", "status_after"]
    rows = (
        [task.number, *own.cells(task.data), question, change]
        + [before.value, after.value, before.status, after.status]
        for task, question, change, before, after in differences(old, new)
    )
    return table(f"project-{old.project.pk}-diff", style, names, rows)


def summarise(project: Project, snapshot: int, against: int | None) -> dict[str, Any]:
    """The count of each kind of change, and the first few of each in words."""
    old, new = Source.of(project, snapshot), Source.of(project, against)
    counts: Counter[str] = Counter()
    first = []
    for task, question, change, before, after in differences(old, new):
        counts[change] += 1
        if counts[change] <= _MOST_SHOWN:
            row = {"task": task.number, "question": question, "change": change}
            first.append(row | {"before": _told(old, before), "after": _told(new, after)})
    first.sort(key=lambda row: CHANGES.index(str(row["change"])))
    return {"counts": {name: counts[name] for name in CHANGES}, "first": first[:_MOST_SHOWN]}


def _told(source: Source, row: LabelRow) -> dict[str, str]:
    text = "" if row.value is None else source.form.questions[row.question].describe(row.value)
    return {"label": text[:200], "status": row.status}
