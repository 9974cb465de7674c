"""Hyper questions, for a few experts among many guessers: experts agree on whole sets of tasks.

Li, Baba and Kashima, "Hyper questions: unsupervised targeting of a few experts in
crowdsourcing", CIKM 2017.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.choices.cells import dense_codes, runs
from crowdqc_plugin.aggregation.choices.subsets import Sampler, scramble
from crowdqc_plugin.answers import Floats, Ints

Method = Callable[[Ballots], Estimate]

QUORUM = 2 / 3
BASE_SAY = 3.0
"""How many sets the base method counts for on a task that not everyone answered, since one or two
sets that leave voters out tell less than all the votes do."""


def hyper_questions(ballots: Ballots, base: Method, size: int = 5) -> Estimate:
    """Tasks that no set of `size` covers try smaller sets, and in the end `base` alone."""
    cells, sampler = ballots.cells, Sampler(ballots)
    wins = np.zeros(len(cells))
    for joined in range(size, 1, -1):
        left = np.flatnonzero((ballots.votes > 1) & (cells.reduce(np.add, wins) == 0))
        rows, question = _whole_answers(ballots, sampler.subsets(left, joined))
        if len(rows):
            wins += _pooled(ballots, sampler, _wins(ballots, rows, question, base))
    alone = base(ballots)
    partial = ballots.votes < np.count_nonzero(ballots.by_worker())
    say = cells.spread(np.where(partial | (cells.reduce(np.add, wins) == 0), BASE_SAY, 0))
    return replace(alone, chances=cells.shares(wins + say * alone.chances))


def _whole_answers(ballots: Ballots, subsets: Ints) -> tuple[Ints, Ints]:
    """For each person who answered all of a subset: their rows, and that subset's number.

    A subset needs two such people, and most of the voters on each of its tasks. Otherwise the
    few who answer everything, who are often the careless, would decide in place of the rest.
    """
    votes, size = ballots.votes, subsets.shape[1]
    slot, row = runs((votes.cumsum() - votes)[subsets].ravel(), votes[subsets].ravel())
    key = slot // size * ballots.workers + ballots.worker[row]
    order = np.argsort(key, kind="stable")
    keys, first, counts = np.unique(key[order], return_index=True, return_counts=True)
    whole = counts == size
    subset = keys[whole] // ballots.workers
    shared = (
        np.bincount(subset)[subset] > np.maximum(1, QUORUM * votes[subsets].max(axis=1))[subset]
    )
    rows = row[order][first[whole][shared, None] + np.arange(size)]
    return rows, dense_codes(subset[shared])


def _wins(ballots: Ballots, rows: Ints, question: Ints, base: Method) -> Floats:
    """Each hyper question gives its winning answers' parts one vote, split between ties."""
    parts = ballots.cells.of_answer[rows]
    joined = Ballots(
        task=question,
        worker=ballots.worker[rows[:, 0]],
        label=dense_codes(scramble(parts).sum(axis=1).view(np.int64)),
        tasks=int(question[-1]) + 1,
        workers=ballots.workers,
        width=ballots.width ** rows.shape[1],
        open_set=True,
    )
    cells = joined.cells
    won = cells.shares(cells.leaders(base(joined).chances).astype(float))
    each = won[cells.of_answer] / cells.tally()[cells.of_answer]
    return np.bincount(parts.ravel(), each.repeat(rows.shape[1]), len(ballots.cells)).astype(float)


def _pooled(ballots: Ballots, sampler: Sampler, wins: Floats) -> Floats:
    """Tasks that look alike share their luck in the draw, so that their names decide nothing."""
    cells = ballots.cells
    alike = dense_codes((sampler.task_marks[cells.task] ^ scramble(cells.label)).view(np.int64))
    return np.asarray((np.bincount(alike, wins) / np.bincount(alike))[alike])
