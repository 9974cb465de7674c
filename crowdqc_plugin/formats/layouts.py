"""Plain tables of answers: long, with a row for each, or wide, with a column for each person."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from crowdqc_plugin.answers import Column
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.headers import candidates, column_for, could_be
from crowdqc_plugin.formats.names import folded, name_key, natural_order
from crowdqc_plugin.formats.notes import Notes, listed
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.sheets import Sheet, combined, stacked
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.votes import Rows

_PERSON = re.compile(
    r"(annotator|rater|worker|coder|judge|labell?er|reviewer|user|label|vote)"
    r"(\d+|[ _.-]\w+)|\S+@\S+",
    re.IGNORECASE,
)
UNNAMED_FIRST = "(1)"
"""What a data frame's saved index is called, as it has no header."""
_NO_PERSON = {
    UNNAMED_FIRST,
    "majority",
    "consensus",
    "final",
    "finallabel",
    "agreement",
    "text",
    "comments",
}


def kind_from(options: ReadOptions, implied: str = "choice") -> Kind:
    return kind_named(options.kind or implied)(None, options.tolerance, options.method)


def extra_columns(sheet: Sheet, kind: Kind) -> dict[str, str]:
    """The headers of the columns beside `label` that make one answer of this kind."""
    return {name: sheet.require(name) for name in kind.columns if name != "label"}


def plain_table(sheet: Sheet, options: ReadOptions, notes: Notes) -> tuple[str, dict[str, Rows]]:
    """The layout's name, and the table's questions."""
    kind = kind_from(options)
    task = column_for(sheet, "task", options.task_column)
    if task is None and UNNAMED_FIRST in sheet and not candidates(sheet, "worker"):
        task = UNNAMED_FIRST
    if options.annotator_columns:
        people = [sheet.require(name) for name in options.annotator_columns]
    elif options.worker_column or options.label_columns:
        people = []
    else:
        people = _annotator_columns(sheet, task, notes)
    if people:
        return "wide table", {"label": _wide(sheet, kind, task, people, options, notes)}
    return "long table", _long(sheet, kind, task, options, notes)


def _long(
    sheet: Sheet, kind: Kind, task: str | None, options: ReadOptions, notes: Notes
) -> dict[str, Rows]:
    worker = column_for(sheet, "worker", options.worker_column)
    labels = [sheet.require(name) for name in options.label_columns]
    label = labels[0] if labels else column_for(sheet, "label")
    found = {"task": task or kind.output, "worker": worker, "label": label}
    if missing := [role for role, header in found.items() if header is None]:
        raise CrowdqcError(
            f"{sheet.name}: none of its columns ({listed(sheet)}) is known as the "
            f"{' or the '.join(missing)}. Give {' and '.join(f'--{r}-column' for r in missing)}, "
            "or --annotator-column for each person in a wide table."
        )
    if not labels and (rivals := [h for h in sheet if h != label and could_be(h, "label")]):
        notes.warn(f"The answers were read from {label}, not {listed(rivals)}: see --label-column.")
    if task and len(sheet[task].values) == sheet.height > 1:
        notes.warn(f"No two rows have the same {task}. If it numbers the rows, give --task-column.")
    roles = {
        "task": task,
        "worker": worker,
        **extra_columns(sheet, kind),
        **{r: _first(sheet, r) for r in ("confidence", "seconds", "started", "submitted")},
    }
    if options.time_column:
        roles["submitted"] = sheet.require(options.time_column)

    def rows(part: Sheet, label: str) -> Rows:
        answers = part.select(roles | {"label": label})
        return Rows(kind, answers, _gold_column(part, roles, options, notes))

    if parts := by_question(sheet, task) if len(labels) < 2 else None:
        return {name: rows(part, str(label)) for name, part in parts.items()}
    return {name: rows(sheet, name) for name in labels or [str(label)]}


def by_question(sheet: Sheet, task: str | None) -> dict[str, Sheet]:
    """The rows of each question, if a `question` column tells several apart within a task."""
    header = sheet.find("question")
    if header is None or task is None or not varies_within(sheet[header], sheet[task]):
        return {}
    if (blank := sheet[header].codes < 0).any():
        raise CrowdqcError(f"{sheet.where(int(blank.argmax()), header)}: the question is blank.")
    names = sheet[header].recoded(map(name_key, sheet[header].values))
    order = natural_order(names.values).tolist()
    return {names.values[code]: sheet.take(names.codes == code) for code in order}


def varies_within(column: Column, task: Column) -> bool:
    """Whether two rows of one task differ in this column, as answers do and task data does not."""
    codes = column.recoded(map(name_key, column.values)).codes
    some = np.zeros(len(task.values) + 1, codes.dtype)
    some[task.codes] = codes
    return bool(((some[task.codes] != codes) & (task.codes >= 0)).any())


def _first(sheet: Sheet, role: str) -> str | None:
    return next(iter(candidates(sheet, role)), None)


def _gold_column(
    sheet: Sheet, roles: Mapping[str, str | Column | None], options: ReadOptions, notes: Notes
) -> list[Sheet]:
    if options.gold_column:
        return [gold_rows(sheet.select({**roles, "label": sheet.require(options.gold_column)}))]
    if (header := _first(sheet, "gold")) and not options.gold:
        notes.warn(f"The column {header} was not used. If it is gold, give --gold-column.")
    return []


def gold_rows(sheet: Sheet) -> Sheet:
    """The rows with a gold label, which a table of answers repeats for each person."""
    sheet = sheet.take(sheet["label"].codes >= 0)
    names = [name for name in ("task", "label", "left", "right", "author") if name in sheet]
    distinct = combined([sheet[name] for name in names])
    return sheet.take(np.sort(np.unique(distinct.codes, return_index=True)[1]))


def _annotator_columns(sheet: Sheet, task: str | None, notes: Notes) -> list[str]:
    """The columns that are named like people or, failing that, that share their values."""
    if candidates(sheet, "worker"):
        return []
    other = {h for role in ("gold", "explanation") for h in candidates(sheet, role)} | {task}
    rest = [header for header in sheet if header not in other and folded(header) not in _NO_PERSON]
    people = [header for header in rest if _PERSON.fullmatch(header)]
    if len(people) < 2:
        one_row_each = task is not None and len(sheet[task].values) > 0.9 * sheet.height
        if not one_row_each or candidates(sheet, "label"):
            return []
        people = _alike(sheet, rest)
    if people and (unused := sorted(sheet.keys() - {task, *people})):
        notes.warn(f"These columns were not read as annotators: {listed(unused)}.")
    return people


def _alike(sheet: Sheet, headers: Sequence[str]) -> list[str]:
    """The columns that share classes with another, or all of them if all hold numbers."""
    values = {header: set(map(name_key, sheet[header].values)) for header in headers}
    holders = Counter(name for names in values.values() for name in names)
    if all(re.fullmatch(r"-?[\d.,]+", name) for name in holders):
        return list(headers) if sum(map(bool, values.values())) > 1 else []
    alike = [h for h, names in values.items() if any(holders[name] > 1 for name in names)]
    # Of the rest, only a column that differs in every row is surely the tasks' own data.
    rest = {header: len(values[header]) for header in values.keys() - set(alike)}
    if alike and (
        unsure := sorted(h for h, n in rest.items() if 0 < n < max(3, 0.9 * sheet.height))
    ):
        raise CrowdqcError(
            f"{sheet.name}: {listed(unsure)} may or may not hold an annotator's answers. "
            "Name each annotator with --annotator-column."
        )
    return alike


def _wide(
    sheet: Sheet,
    kind: Kind,
    task: str | None,
    people: Sequence[str],
    options: ReadOptions,
    notes: Notes,
) -> Rows:
    if task is None and not kind.output:
        raise CrowdqcError(
            f"{sheet.name}: none of its columns ({listed(sheet)}) is known as the task. "
            "Give --task-column."
        )
    roles = {"task": task, **extra_columns(sheet, kind)}
    filled = [np.flatnonzero(sheet[person].codes >= 0) for person in people]
    rows = np.concatenate(filled)
    worker = Column(np.repeat(np.arange(len(people)), list(map(len, filled))), people)
    columns = {
        **{role: sheet[header].take(rows) for role, header in roles.items() if header},
        "worker": worker,
        "label": stacked([sheet[p].take(some) for p, some in zip(people, filled, strict=True)]),
    }
    headers: dict[str, str | Column] = {"task": task or "task", "label": worker}
    answers = replace(sheet, columns=columns, headers=headers, rows=sheet.row_numbers[rows])
    return Rows(kind, answers, _gold_column(sheet, roles, options, notes))
