"""From the rows of a table to one vote for each person and task."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Answers, Column, Flags, Floats, Gold, Ints, Label, Table
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.labels import Parsed, one_label_a_row, parse_labels
from crowdqc_plugin.formats.names import name_key, register
from crowdqc_plugin.formats.notes import MOST_PROBLEMS, Notes, listed
from crowdqc_plugin.formats.numbers import numbers_in, times_in
from crowdqc_plugin.formats.repeats import one_vote_each
from crowdqc_plugin.formats.sheets import Sheet, combined
from crowdqc_plugin.kinds.base import Kind

_ROUNDED_ID = re.compile(r"[0-9]([.,][0-9]+)?[Ee]\+[0-9]{2}")


@dataclass(frozen=True)
class Rows:
    """One question as its source holds it, with the columns under their standard names."""

    kind: Kind
    answers: Sheet
    gold: Sequence[Sheet] = ()


@dataclass(frozen=True)
class Question:
    kind: Kind
    answers: Answers
    gold: Gold


def collect_votes(
    kind: Kind, table: Table, gold: Table | None = None, notes: Notes | None = None
) -> tuple[Answers, Gold]:
    """The votes in rows of `task`, `worker` and the kind's columns.

    A malformed answer is set aside in `notes` or, with no notes to hold it, raised.
    """
    known = [] if gold is None else [_as_sheet("The gold", gold)]
    told = Notes() if notes is None else notes
    question = collect_questions({"": Rows(kind, _as_sheet("The answers", table), known)}, told)[""]
    if notes is None and told.problems:
        raise CrowdqcError(told.problems[0])
    return question.answers, question.gold


def collect_questions(
    found: Mapping[str, Rows], notes: Notes, decimal: str | None = None
) -> dict[str, Question]:
    """Several questions that share their codes for tasks and workers."""
    rows = [_checked(question) for question in found.values()]
    tasks, task_codes = register(
        [r.answers["task"].values for r in rows], [g["task"].values for r in rows for g in r.gold]
    )
    workers, worker_codes = register([r.answers["worker"].values for r in rows])
    gold_codes = iter(task_codes[len(rows) :])
    questions = {}
    for name, row, task, worker in zip(found, rows, task_codes, worker_codes, strict=False):
        kind, sheet = row.kind, row.answers
        given, *known = parse_labels(kind, sheet, row.gold, notes, decimal)
        gold = _gold([(g, _coded(g["task"], next(gold_codes))) for g in row.gold], known)
        _remark_on(gold, tasks, task, notes)
        answers = Answers(
            tasks,
            workers,
            _coded(sheet["task"], task),
            _coded(sheet["worker"], worker),
            given.labels,
            confidence=_shares(numbers_in(sheet, "confidence", notes, decimal)),
            seconds=numbers_in(sheet, "seconds", notes, decimal),
            started=times_in(sheet, "started", notes),
            submitted=times_in(sheet, "submitted", notes),
        )
        usable = np.flatnonzero(_usable(answers, given, sheet, notes)).astype(np.int32)
        votes = answers.take(one_vote_each(kind, answers, usable, gold, sheet, notes))
        questions[name] = Question(kind, replace(votes, label=votes.label.compact()), gold)
    return questions


def _as_sheet(name: str, table: Table) -> Sheet:
    return table if isinstance(table, Sheet) else Sheet(name, table)


def _checked(rows: Rows) -> Rows:
    answers = _complete(rows.kind, rows.answers, "worker")
    gold = [one_label_a_row(rows.kind, _complete(rows.kind, g), answers) for g in rows.gold]
    return Rows(rows.kind, answers, gold)


def _complete(kind: Kind, sheet: Sheet, *others: str) -> Sheet:
    """The sheet, once it is known to have the columns and whole ids that votes need."""
    if "task" not in sheet and kind.output and "left" in sheet and "right" in sheet:
        pairs = combined([sheet["left"], sheet["right"]])
        task = pairs.recoded(" vs ".join(sorted(map(name_key, pair))) for pair in pairs.values)
        sheet = replace(sheet, columns={**sheet, "task": task})
    needed = ("task", *others, *(kind.columns if others and not sheet.parsed else ["label"]))
    if missing := [name for name in needed if name not in sheet]:
        raise CrowdqcError(f"{sheet.name}: no column is named {' or '.join(missing)}.")
    for name in ("task", *others):
        if (code := _rounded_id(sheet[name].values)) is not None:
            raise CrowdqcError(
                f"{sheet.where_value(name, code)}: the id {sheet[name].values[code]} has lost "
                "digits, as long numbers do in a spreadsheet. Store the ids as text."
            )
    return sheet


def _rounded_id(ids: Sequence[Any]) -> int | None:
    types = set(map(type, ids))
    if types <= {int} or (types == {str} and "+" not in "".join(ids)):
        return None
    rounded = (
        abs(name) >= 1e15 if isinstance(name, float) else _ROUNDED_ID.fullmatch(str(name))
        for name in ids
    )
    return next((code for code, lost in enumerate(rounded) if lost), None)


def _coded(column: Column, codes: Ints) -> Ints:
    return np.append(codes, np.int32(-1)).take(column.codes)


def _shares(confidence: Floats | None) -> Floats | None:
    """Confidence from 0 to 1, when it was given as points out of 5, 10 or 100."""
    if confidence is None:
        return None
    top = np.nanmax(confidence, initial=0)
    return confidence / next((scale for scale in (1, 5, 10, 100) if top <= scale), top)


def _gold(sheets: Sequence[tuple[Sheet, Ints]], parsed: Sequence[Parsed]) -> Gold:
    """Several labels for one task are all accepted. A fault in gold is never passed over."""
    accepted: dict[int, dict[str, Label]] = {}
    for (sheet, tasks), known in zip(sheets, parsed, strict=True):
        rows = zip(tasks.tolist(), known.labels.cells(), known.faults.cells(), strict=True)
        for row, (task, label, fault) in enumerate(rows):
            if fault:
                raise CrowdqcError(f"{sheet.where(row, 'label')}: {fault}")
            if label is not None:
                if task < 0:
                    raise CrowdqcError(f"{sheet.where(row, 'task')}: this gold label has no task.")
                accepted.setdefault(task, {})[name_key([label])] = label
    return {task: [some[key] for key in sorted(some)] for task, some in sorted(accepted.items())}


def _remark_on(gold: Gold, tasks: Sequence[Any], answered: Ints, notes: Notes) -> None:
    if several := sum(len(accepted) > 1 for accepted in gold.values()):
        notes.warn(f"Gold tasks with several labels ({several:,}) accept any of them.")
    if gold and len(strangers := np.setdiff1d(list(gold), answered)):
        names = listed(tasks[code] for code in strangers)
        notes.warn(f"Gold tasks that are not among the answers ({len(strangers):,}): {names}.")


def _usable(answers: Answers, given: Parsed, sheet: Sheet, notes: Notes) -> Flags:
    """Which rows are votes. A few faulty rows are set aside; many mean a misread file."""
    malformed, labelled = given.faults.codes >= 0, given.labels.codes >= 0
    usable = labelled & (answers.task >= 0) & (answers.worker >= 0)
    faulty = np.flatnonzero(malformed | (labelled & ~usable))

    def problem(row: int) -> str:
        if malformed[row]:
            return f"{sheet.where(row, 'label')}: {given.faults.values[given.faults.codes[row]]}"
        blank = "task" if answers.task[row] < 0 else "worker"
        return f"{sheet.where(row, blank)}: this answer has no {blank}."

    if len(faulty) > np.count_nonzero(usable):
        raise CrowdqcError(
            f"{problem(faulty[0])} Most answers ({len(faulty):,}) cannot be read, "
            "so check the kind and the columns."
        )
    for row in faulty[:MOST_PROBLEMS].tolist():
        notes.problem(problem(row))
    notes.leave_out("malformed", len(faulty))
    if not sheet.parsed:
        notes.leave_out("blank", np.count_nonzero(~labelled & ~malformed))
    return usable
