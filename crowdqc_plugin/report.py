"""From a table of answers to tables of labels and annotators."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np

from crowdqc_plugin.answers import Answers, Column, Gold
from crowdqc_plugin.assessment import STATUSES, Assessment, assess
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.frames import frame_sheet, plain, plain_column
from crowdqc_plugin.formats.names import IMPORTED
from crowdqc_plugin.formats.notes import Notes
from crowdqc_plugin.formats.sheets import Sheet
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.results import Columns
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import estimate_trust, standing
from crowdqc_plugin.votes import Question, collect_votes

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Report:
    label_columns: Columns
    annotator_columns: Columns
    tables: Mapping[str, Columns]
    warnings: tuple[str, ...]

    @cached_property
    def labels(self) -> "DataFrame":
        return _frame(self.label_columns)

    @cached_property
    def annotators(self) -> "DataFrame":
        return _frame(self.annotator_columns)


def aggregate(
    frame: "DataFrame",
    kind: str = "choice",
    method: str = "auto",
    gold: Any = None,
    tolerance: float | None = None,
) -> Report:
    """Consensus labels and annotator trust from rows of `task`, `worker` and `label`.

    `gold` is `{task: label}`, a Series indexed by task, or rows of `task` and `label`.
    Malformed answers are set aside with a warning.
    """
    question = kind_named(kind)(None, tolerance, method)
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise CrowdqcError("The answers must be a pandas DataFrame of task, worker and label.")
    extras = ("confidence", "seconds", "submitted")
    table = _sheet("The answers", frame, ["task", "worker", *question.columns, *extras])
    notes = Notes()
    answers, known = collect_votes(question, table, _gold_sheet(gold, question), notes)
    del table  # The fit needs the memory.
    if not len(answers):
        raise CrowdqcError("The frame has no answers.")
    if notes.problems:
        count = notes.left_out["malformed"]
        warnings.warn(f"Malformed answers set aside: {count:,}. {notes.problems[0]}", stacklevel=2)
    return report_on(question, answers, known, notes.lines())


def report_on(kind: Kind, answers: Answers, gold: Gold, notes: Sequence[str] = ()) -> Report:
    return report_on_all({"": Question(kind, answers, gold)}, notes)


def report_on_all(questions: Mapping[str, Question], notes: Sequence[str] = ()) -> Report:
    """Questions that share their workers. With several, each label's row names its question."""
    found = {name: assess(q.kind, q.answers, q.gold, Rules()) for name, q in questions.items()}
    labels = {name: _labels(questions[name].kind, one) for name, one in found.items()}
    several = len(found) > 1
    details: dict[str, Sequence[Any]] = {}
    tables: dict[str, Columns] = {}
    told = list(notes)
    for name, one in found.items():
        prefix = f"{name}: " if several else ""
        details |= {prefix + key: cells for key, cells in one.consensus.worker_details.items()}
        tables |= {prefix + key: table for key, table in one.consensus.tables.items()}
        told += [prefix + warning for warning in one.consensus.warnings]
    main = _one_below_another(labels) if several else next(iter(labels.values()))
    return Report(main, {**_annotators(list(found.values())), **details}, tables, tuple(told))


def _labels(kind: Kind, found: Assessment) -> Columns:
    fit = found.consensus
    if kind.output:
        return fit.tables[kind.output]
    confidence = fit.confidence.astype(float).round(6).tolist()
    for task in np.flatnonzero(fit.confidence == 0).tolist():
        if fit.labels[task] is None:
            confidence[task] = None
    return {
        "task": found.answers.tasks,
        "label": fit.labels,
        "confidence": confidence,
        "votes": found.votes.tolist(),
        "status": np.array(STATUSES, object).take(found.status).tolist(),
        **fit.task_details,
    }


def _annotators(found: Sequence[Assessment]) -> Columns:
    workers = found[0].answers.workers
    trust = estimate_trust(reduce(add, (one.evidence for one in found)))
    proven = trust.proven & np.array([name != IMPORTED for name in workers], bool)
    counts = (np.bincount(one.answers.worker, minlength=len(workers)) for one in found)
    numbers = {"trust": trust.mean, "low": trust.low, "high": trust.high}
    return {
        "worker": workers,
        "answers": reduce(add, counts).tolist(),
        **{
            name: [v if ok else None for v, ok in zip(some.round(4).tolist(), proven, strict=True)]
            for name, some in numbers.items()
        },
        "status": list(map(standing, proven, trust.at_risk & proven)),
    }


def _one_below_another(parts: Mapping[str, Columns]) -> Columns:
    names = list(dict.fromkeys(name for part in parts.values() for name in part))
    names.insert(1, "question")
    columns: dict[str, list[Any]] = {name: [] for name in names}
    for question, part in parts.items():
        height = len(next(iter(part.values())))
        for name, cells in columns.items():
            cells.extend(part.get(name, [question if name == "question" else None] * height))
    return columns


def _sheet(name: str, frame: Any, wanted: Sequence[str]) -> Sheet:
    """Crowd-Kit calls some kinds' labels by another name."""
    sheet = frame_sheet(name, frame, wanted)
    others = [] if "label" in sheet else ["text", "segmentation", "output", "true_label"]
    for title, column in frame_sheet(name, frame, others).items():
        if title == "segmentation":
            column = Column(column.codes, [[{"pixels": grid}] for grid in column.values])
        return Sheet(name, {**sheet, "label": column}, headers={"label": title})
    return sheet


def _gold_sheet(gold: Any, kind: Kind) -> Sheet | None:
    if gold is None:
        return None
    if hasattr(gold, "columns"):
        return _sheet("The gold", gold, ["task", *kind.columns])
    if not hasattr(gold, "items"):
        raise CrowdqcError("Gold must be {task: label}, a Series or a DataFrame.")
    cells = {"task": gold.keys(), "label": (label for _, label in gold.items())}
    return Sheet("The gold", {n: plain_column(Column.of(map(plain, c))) for n, c in cells.items()})


def _frame(columns: Columns) -> "DataFrame":
    import pandas  # Slow to import, and the command line never needs it.

    def series(name: str, cells: Sequence[Any]) -> "pandas.Series[Any]":
        types = set(map(type, cells))
        if types in ({int}, {float}):  # Several times faster than letting pandas find out.
            with suppress(OverflowError):
                return pandas.Series(np.fromiter(cells, types.pop(), len(cells)), copy=False)
        if types == {str}:
            return pandas.Series(np.fromiter(cells, object, len(cells)), copy=False)
        # Left to itself, pandas makes the class 1 into 1.0, or None into NaN, beside a gap.
        gap = name in ("task", "label") and type(None) in types
        return pandas.Series(cells, dtype=object if gap else None)

    return pandas.DataFrame({n: series(n, cells) for n, cells in columns.items()}, copy=False)
