"""From a table of answers to tables of labels and annotators."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from crowdqc_plugin.answers import Answers, Column, Gold, Table
from crowdqc_plugin.assessment import STATUSES, assess
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.results import Columns
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import estimate_trust, standing
from crowdqc_plugin.votes import collect_votes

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
    frame: "DataFrame", kind: str = "choice", method: str = "auto", gold: Any = None
) -> Report:
    """Consensus labels and annotator trust from rows of `task`, `worker` and `label`.

    `gold` is `{task: label}`, a Series indexed by task, or rows of `task` and `label`.
    """
    if gold is None:
        known = None
    elif hasattr(gold, "columns"):
        known = _table(gold)
    else:
        known = {"task": Column.of(gold.keys()), "label": Column.of(v for _, v in gold.items())}
    question = kind_named(kind)(method=method)
    return report_on(question, *collect_votes(question, _table(frame), known))


def report_on(kind: Kind, answers: Answers, gold: Gold) -> Report:
    found = assess(kind, answers, gold, Rules())
    fit, trust = found.consensus, estimate_trust(found.evidence)
    confidence = zip(fit.labels, fit.confidence.round(6).tolist(), strict=True)
    labels = {
        "task": answers.tasks,
        "label": fit.labels,
        "confidence": [None if label is None else value for label, value in confidence],
        "votes": found.votes.tolist(),
        "status": [STATUSES[code] for code in found.status.tolist()],
        **fit.task_details,
    }
    numbers = {"trust": trust.mean, "low": trust.low, "high": trust.high}
    annotators = {
        "worker": answers.workers,
        "answers": np.bincount(answers.worker, minlength=len(answers.workers)).tolist(),
        **{
            name: [
                v if ok else None
                for v, ok in zip(values.round(4).tolist(), trust.proven, strict=True)
            ]
            for name, values in numbers.items()
        },
        "status": list(map(standing, trust.proven, trust.at_risk)),
        **fit.worker_details,
    }
    main = fit.tables[kind.output] if kind.output else labels
    return Report(main, annotators, fit.tables, tuple(fit.warnings))


def _table(frame: "DataFrame") -> Table:
    cells = frame.astype(object).where(frame.notna(), None)
    return {name: Column.of(cells[name].tolist()) for name in frame.columns}


def _frame(columns: Columns) -> "DataFrame":
    from pandas import DataFrame  # Slow to import, and the command line never needs it.

    return DataFrame(dict(columns))
