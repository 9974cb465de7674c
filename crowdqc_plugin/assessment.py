"""From the votes on one question to labels, statuses and evidence about each person."""

from dataclasses import dataclass, replace

import numpy as np

from crowdqc_plugin.answers import Answers, Flags, Gold, Ints
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.results import Consensus
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import Evidence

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
    on_gold = is_gold[answers.task]
    for row in np.flatnonzero(on_gold | (muted & (votes[answers.task] > 1))).tolist():
        task, label = int(answers.task[row]), answers.label.values[answers.label.codes[row]]
        credit[row] = any(kind.matches(label, truth) for truth in gold.get(task, [labels[task]]))
    compared = ~np.isnan(credit) & ~on_gold
    tallies = (
        np.bincount(answers.worker[rows], weights, len(answers.workers)).astype(float)
        for rows in (on_gold, compared)
        for weights in (credit[rows], None)
    )
    return Assessment(counted, fit, votes, status, Evidence(*tallies))
