"""A gold file that a lead uploads: its columns, and what importing it would do.

Nothing is saved here. The caller shows a `Preview`, and then stores its `changes`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats import limits
from crowdqc_plugin.formats.files import File
from crowdqc_plugin.formats.gold_files import gold_header
from crowdqc_plugin.formats.gold_rows import (
    PreviewRow,
    Status,
    TaskGold,
    against,
    agreeing,
    read_row,
    without_task,
)
from crowdqc_plugin.formats.headers import candidates
from crowdqc_plugin.formats.labels import NUMERIC_KINDS
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import listed, shortened
from crowdqc_plugin.formats.numbers import with_decimal_points
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.records import records_sheet
from crowdqc_plugin.formats.sheets import Sheet
from crowdqc_plugin.formats.sources import read_content
from crowdqc_plugin.formats.task_matching import ProjectTask, match_key, match_tasks
from crowdqc_plugin.forms import Form

__all__ = [
    "GoldMapping",
    "Outline",
    "Preview",
    "PreviewRow",
    "TaskGold",
    "Upload",
    "outline_upload",
    "preview_upload",
]

_RESULTS = "annotations"


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class GoldMapping:
    task_column: str | None
    data_field: str | None = None
    """What the task column is matched against. None is the task's id."""
    label_columns: Mapping[str, str] = field(default_factory=dict)
    """By question. A Label Studio JSON export needs none."""
    explanation_column: str | None = None


@dataclass(frozen=True)
class Outline:
    columns: Mapping[str, list[str]]
    """Each column with its first few cells."""
    suggested: GoldMapping
    has_results: bool
    """Whether the labels are Label Studio results, and so need no columns."""
    warnings: Sequence[str]


@dataclass(frozen=True)
class Preview:
    rows: Sequence[PreviewRow]

    @property
    def counts(self) -> Counter[Status]:
        return Counter(row.status for row in self.rows)

    @property
    def changes(self) -> dict[int, TaskGold]:
        """What to store, by task id."""
        matched = (row for row in self.rows if row.status == "matched")
        return {row.task: row.gold for row in matched if row.task is not None and row.gold}


def outline_upload(upload: Upload, form: Form, tasks: Iterable[ProjectTask]) -> Outline:
    """The file's columns and a likely mapping. Only the first thousand tasks are looked at."""
    some = list(islice(tasks, 1000))
    fields = list(dict.fromkeys(name for _, data in some for name in data))
    sheet, file = _read(upload, [*form.questions, *fields])
    task, data_field = _suggested_key(sheet, fields, some)
    labels = {q: h for q in form.questions if (h := gold_header(sheet, q)) and h != task}
    explanation = next(iter(sheet.starting("HINT:") or candidates(sheet, "explanation")), None)
    explanation = explanation or next((h for h in sheet if h.endswith("_gold_reason")), None)
    if not labels and len(form.questions) == 1:
        others = [h for h in sheet if h not in (task, explanation)]
        found = candidates(sheet, "gold") or candidates(sheet, "label") or others
        labels = dict.fromkeys(form.questions, found[0]) if len(found) == 1 else {}
    columns = {
        header: ["" if cell is None else shortened(str(cell), 80) for cell in column.cells()]
        for header, column in sheet.take(np.arange(min(5, sheet.height))).items()
        if not (sheet.parsed and header == _RESULTS)
    }
    mapping = GoldMapping(task, data_field, {} if sheet.parsed else labels, explanation)
    return Outline(columns, mapping, sheet.parsed, file.notes.warnings)


def preview_upload(
    upload: Upload,
    mapping: GoldMapping,
    form: Form,
    tasks: Iterable[ProjectTask],
    existing: Mapping[int, TaskGold],
    overwrite: bool = False,
) -> Preview:
    """A row that disagrees with `existing` gold is a conflict, unless `overwrite` is set."""
    named = [mapping.task_column, mapping.explanation_column, *mapping.label_columns.values()]
    sheet, _ = _read(upload, list(filter(None, named)))
    if mapping.task_column is None:
        raise CrowdqcError("Choose the column that names the task.")
    keys = sheet[sheet.require(mapping.task_column)]
    answers = _answer_cells(sheet, mapping, form, upload.decimal)
    notes = [None] * sheet.height
    if mapping.explanation_column:
        notes = sheet[sheet.require(mapping.explanation_column)].cells()
    found = match_tasks(keys.values, tasks, mapping.data_field)
    rows = []
    for number, key, cells, note in zip(
        sheet.row_numbers.tolist(), keys.cells(), answers, notes, strict=True
    ):
        row = PreviewRow(number, "" if key is None else shortened(name_key(key)), "unmatched")
        matches = [] if key is None else found.get(match_key(key), [])
        if len(matches) == 1:
            rows.append(read_row(row, matches[0], cells, "" if note is None else str(note), form))
        else:
            rows.append(without_task(row, matches, mapping.data_field))
    data = dict(task for matches in found.values() for task in matches)
    return Preview(
        [
            row
            if row.task is None
            else against(row, existing.get(row.task), data[row.task], form, overwrite)
            for row in agreeing(rows)
        ]
    )


def _read(upload: Upload, named: Sequence[str]) -> tuple[Sheet, File]:
    limits.refuse_past(limits.UPLOAD_BYTES, len(upload.content), "bytes", upload.name)
    file = File(upload.name, upload.content, upload.encoding)
    sheet = read_content(file, ReadOptions(label_columns=tuple(named), sheet=upload.sheet))
    if not isinstance(sheet, Sheet):
        sheet = replace(records_sheet(file.name, map(_flattened, sheet)), parsed=True)
    if not sheet.height:
        raise CrowdqcError(f"{upload.name} has no rows.")
    limits.refuse_past(limits.UPLOAD_ROWS, sheet.height, "rows", upload.name)
    return sheet, file


def _flattened(task: Mapping[str, Any]) -> dict[str, Any]:
    data = task["data"] if isinstance(task.get("data"), dict) else {}
    given = task.get(_RESULTS) or task.get("completions")
    annotations = [a for a in given if isinstance(a, dict)] if isinstance(given, list) else []
    done = [a for a in annotations if not (a.get("was_cancelled") or a.get("skipped"))]
    fields = {f"data.{name}" if name in ("id", _RESULTS) else name: v for name, v in data.items()}
    return {"id": task.get("id"), **fields, _RESULTS: done}


def _suggested_key(
    sheet: Sheet, fields: Sequence[str], tasks: Sequence[ProjectTask]
) -> tuple[str | None, str | None]:
    """Data comes before ids, because a row's number or another project's id can match by chance."""
    if header := sheet.find("task_id"):
        return header, None
    pairs = [(h, f) for f in fields if (h := sheet.find(f) or sheet.find(f"INPUT:{f}"))]
    by_header = bool(pairs)
    pairs = pairs or [(h, f) for h in list(sheet)[:10] for f in fields[:10]]

    def told_apart(pair: tuple[str, str]) -> int:
        matches = match_tasks(sheet[pair[0]].values[:1000], tasks, pair[1])
        return sum(len(found) == 1 for found in matches.values())

    best = max(pairs, key=told_apart, default=None)
    ids = candidates(sheet, "task")
    if best and (told_apart(best) or (by_header and not ids)):
        return best
    return (ids[0] if len(ids) == 1 else None), None


def _answer_cells(
    sheet: Sheet, mapping: GoldMapping, form: Form, decimal: str | None
) -> list[dict[str, Any] | list[Any]]:
    """For each row its cells by question or, from Label Studio JSON, its annotations."""
    if sheet.parsed and not mapping.label_columns:
        return sheet[_RESULTS].cells()
    if not mapping.label_columns:
        raise CrowdqcError("Choose the column that holds the answer.")
    columns = {}
    for question, name in mapping.label_columns.items():
        if question not in form.questions:
            raise CrowdqcError(f"{question} is not among the questions ({listed(form.questions)}).")
        header, kind = sheet.require(name), form.questions[question]
        numeric = kind.name in NUMERIC_KINDS and kind.form_control.tag != "Choices"
        column = with_decimal_points(sheet, header, decimal) if numeric else sheet[header]
        columns[question] = column.cells()
    return [
        {question: cell for question, cell in zip(columns, row, strict=True) if cell is not None}
        for row in zip(*columns.values(), strict=True)
    ]
