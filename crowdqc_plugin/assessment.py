"""From the votes on one question to labels, statuses and evidence about each person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from crowdqc_plugin.answers import Answers, Flags, Floats, Gold, Ints, Label
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.results import Consensus
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import Evidence, weigh_agreement

STATUSES = ("agreed", "uncertain", "single", "tie", "decided", "gold", "unlabelled")


@dataclass(frozen=True)
class Assessment:
    answers: Answers
    """The votes that counted."""
    consensus: Consensus
    """With the gold label, at full confidence, on each gold task."""
    votes: Ints
    status: Ints
    """For each task, an index into `STATUSES`."""
    evidence: Evidence


def assess(
    kind: Kind,
    answers: Answers,
    gold: Gold,
    rules: Rules,
    paused: Flags | None = None,
    start: Consensus | None = None,
) -> Assessment:
    """Fit one question. People who are `paused` are measured, but decide nothing."""
    kind = kind.calibrated(answers.label.values)
    is_gold = np.zeros(len(answers.tasks), bool)
    is_gold[list(gold)] = True
    muted = np.zeros(len(answers), bool) if paused is None else paused[answers.worker]
    counted = answers.take(~muted) if muted.any() else answers
    fit = kind.aggregate(counted, gold, start)

    labels = list(fit.labels)
    for task, accepted in gold.items():
        labels[task] = accepted[0]
    fit = replace(fit, labels=labels, confidence=np.where(is_gold, 1.0, fit.confidence))
    votes = counted.votes()
    status = np.select(
        [is_gold, votes == 0, votes == 1, fit.tied, fit.confidence >= rules.target_confidence],
        [STATUSES.index(name) for name in ("gold", "unlabelled", "single", "tie", "agreed")],
        STATUSES.index("uncertain"),
    )

    credit = np.full(len(answers), np.nan)
    credit[~muted] = fit.credit
    on_gold = is_gold.take(answers.task)
    marked = np.flatnonzero(on_gold | (muted & (votes > 1).take(answers.task)))
    credit[marked] = _marks(kind, answers.take(marked), gold, labels)
    return Assessment(counted, fit, votes, status, _evidence(kind, answers, fit, credit, on_gold))


def _marks(kind: Kind, answers: Answers, gold: Gold, labels: Sequence[Label]) -> list[bool]:
    """Whether each answer matches its task's gold, or else its label."""

    @cache
    def is_right(task: int, code: int) -> bool:
        accepted = gold.get(task, [labels[task]])
        return any(kind.matches(answers.label.values[code], truth) for truth in accepted)

    return list(map(is_right, answers.task.tolist(), answers.label.codes.tolist()))


def _evidence(
    kind: Kind, answers: Answers, fit: Consensus, credit: Floats, on_gold: Flags
) -> Evidence:
    workers, compared = len(answers.workers), ~np.isnan(credit) & ~on_gold
    tests, others = (
        (answers.worker[rows].astype(np.intp), credit[rows]) for rows in (on_gold, compared)
    )
    passed, seen, earned, count = (
        np.bincount(worker, weights, workers).astype(float)
        for worker, marks in (tests, others)
        for weights in (marks, None)
    )
    weighed = None
    if fit.classes and kind.tolerance_help is None:
        weighed = weigh_agreement(*others, len(fit.classes), workers)
    return Evidence(passed, seen, earned, count, weighed, kind.trust_floor)
