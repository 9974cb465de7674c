"""Confusion matrices as sparse products. A table is indexed by truth, answer and worker."""

import numpy as np
from scipy.sparse import csr_array

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.aggregation.choices.cells import dense_codes, runs
from crowdqc_plugin.answers import Floats
from crowdqc_plugin.errors import CrowdqcError

MOST_PAIRS = 10_000_000


class Links:
    """Which person gave which answer on each task."""

    def __init__(self, ballots: Ballots, weights: Floats | None = None) -> None:
        self._table = (ballots.width, ballots.workers)
        self.column = (ballots.label * ballots.workers + ballots.worker).astype(np.int32)
        starts = np.zeros(ballots.tasks + 1, np.int32)
        np.cumsum(ballots.votes, out=starts[1:])
        self._by_task = csr_array(
            (np.ones(len(ballots)) if weights is None else weights, self.column, starts),
            shape=(ballots.tasks, ballots.width * ballots.workers),
        )
        self._by_column = self._by_task.T

    def count(self, chances: Floats) -> Floats:
        """From chances by truth and task, how often each person gave each answer to each truth."""
        return np.ascontiguousarray((self._by_column @ chances.T).T).reshape(-1, *self._table)

    def total(self, table: Floats) -> Floats:
        """By truth and task, the sum of the table's entries for the answers that were given."""
        return np.ascontiguousarray((self._by_task @ table.reshape(len(table), -1).T).T)


def rates(counts: Floats) -> Floats:
    """Counts as the chance of each answer, given the truth."""
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def spammer_scores(confusion: Floats) -> Floats:
    """How much each person's answer depends on the truth: 0 for a spammer, 1 at best.

    Raykar and Yu, "Ranking annotators for crowdsourced labeling tasks", NIPS 2011.
    """
    width = len(confusion)
    return np.asarray(confusion.var(axis=0).sum(axis=0) * width / (width - 1))


class Pairs:
    """Matrices for very many classes: each answer meets only the classes named on its task."""

    def __init__(self, ballots: Ballots) -> None:
        cells = self._cells = ballots.cells
        named = np.flatnonzero(cells.label >= 0)
        each = np.bincount(cells.task[named], minlength=ballots.tasks)
        sizes = each[ballots.task]
        if sizes.sum() > max(MOST_PAIRS, 10 * len(ballots)):
            raise CrowdqcError(
                "Some tasks have too many different answers for a method with confusion matrices. "
                "Use auto or open-set."
            )
        self.answer, position = runs((each.cumsum() - each)[ballots.task], sizes)
        self.cell = named[position]
        truth, given = cells.label[self.cell], ballots.label[self.answer]
        self.agrees = truth == given
        self._row = dense_codes(ballots.worker[self.answer] * ballots.width + truth)
        self._entry = dense_codes(self._row * ballots.width + given)

    def count(self, chances: Floats) -> tuple[Floats, Floats]:
        """For each pair, the count in its entry of the person's matrix, and in that whole row."""
        mass = chances[self.cell]
        entry, row = (np.bincount(key, mass)[key] for key in (self._entry, self._row))
        return entry.astype(float), row.astype(float)

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.cell, values, len(self._cells)).astype(float)
