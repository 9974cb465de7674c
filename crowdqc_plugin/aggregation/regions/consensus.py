"""From findings on single marks to a label, a confidence and a credit for whole lists of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import lists, sums
from crowdqc_plugin.aggregation.regions.findings import MARKS_PER_SLIP, Findings, Risks
from crowdqc_plugin.answers import Answers, Column, Floats, Gold, Ints, Label
from crowdqc_plugin.results import Consensus


def voted(
    findings: Findings,
    answers: Answers,
    said: Column,
    aggregate: Callable[[Answers, Gold], Consensus],
) -> tuple[Findings, Sequence[Label | None]]:
    """Settle a question about each thing, such as its class, from what its marks `said`.

    Each thing is a task of its own, and its doubts are added to the findings.
    """
    marks, thing = findings.marks, findings.member
    heard = (thing >= 0) & (said.codes >= 0)
    rows = np.flatnonzero(heard & (marks.worker >= 0))
    rows = rows[np.lexsort((marks.worker[rows], thing[rows]))]
    gold = {
        int(thing[r]): [said.values[said.codes[r]]]
        for r in np.flatnonzero(heard & (marks.worker < 0))
    }
    things = range(len(findings.things))
    if not len(rows):
        return findings, [gold.get(at, [None])[0] for at in things]
    used, codes = np.unique(said.codes[rows], return_inverse=True)
    label = Column(codes, [said.values[code] for code in used.tolist()])
    votes = Answers(things, answers.workers, thing[rows], marks.worker[rows], label)
    fit = aggregate(votes, gold)
    mark_right = findings.mark_right.copy()
    mark_right[rows] *= np.nan_to_num(fit.credit, nan=1)
    return replace(
        findings,
        right=findings.right * np.where(votes.votes() > 0, fit.confidence, 1),
        splits=np.concatenate([findings.splits, findings.task[fit.tied]]),
        mark_right=mark_right,
    ), [gold[at][0] if at in gold else fit.labels[at] for at in things]


def consensus_of(
    findings: Findings, answers: Answers, in_order: Callable[[list[Any]], Label]
) -> Consensus:
    count, votes = len(answers.tasks), answers.votes()
    size = np.bincount(findings.task, minlength=count)
    doubts = Risks(findings.task, 1 - findings.right).joined(findings.lacking)
    given = findings.marks.worker >= 0
    slips = Risks(findings.marks.row[given], 1 - findings.mark_right[given]).joined(findings.missed)
    labels = zip(lists(findings.task, findings.things, count), votes.tolist(), strict=True)
    credit = np.where(votes[answers.task] > 1, slips.within_slips(size[answers.task]), np.nan)
    # Nobody can tell which of two people is right where neither bears the other out.
    ceiling = np.where(votes == 2, 0.5 + sums(answers.task, np.nan_to_num(credit), count) / 2, 1)
    return Consensus(
        labels=[in_order(things) if voters else None for things, voters in labels],
        confidence=np.where(votes > 0, np.minimum(doubts.within_slips(size), ceiling), 0),
        tied=(np.bincount(findings.splits, minlength=count) > size // MARKS_PER_SLIP) & (votes > 1),
        credit=credit,
        worker_details=_rates(findings, answers, size),
        warnings=findings.warnings,
    )


def _rates(findings: Findings, answers: Answers, size: Ints) -> dict[str, list[float | None]]:
    """Against the consensus or gold, wherever somebody else had a say."""
    marks, people = findings.marks, len(answers.workers)
    checked = (answers.votes() > 1) | marks.known
    counted = checked[marks.task] & (marks.worker >= 0)
    made = np.bincount(marks.worker[counted], minlength=people)
    found = sums(marks.worker[counted], findings.member[counted] >= 0, people)
    met = sums(answers.worker, (size * checked)[answers.task], people)
    return {"miss_rate": _shortfall(found, met), "false_alarm_rate": _shortfall(found, made)}


def _shortfall(parts: Floats, wholes: Floats | Ints) -> list[float | None]:
    pairs = zip(parts.tolist(), wholes.tolist(), strict=True)
    return [round(1 - part / whole, 4) if whole else None for part, whole in pairs]
