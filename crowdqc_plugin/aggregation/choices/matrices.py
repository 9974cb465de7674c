"""Confusion matrices as sparse products. A table is indexed by truth, answer and worker."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.aggregation.choices.cells import dense_codes, runs
from crowdqc_plugin.answers import Floats, Ints
from crowdqc_plugin.errors import CrowdqcError

Products: TypeAlias = tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]
"""Rows over tasks times the matrix of links, and rows over its columns times its transpose."""

MOST_GATHERED = 60_000
MOST_PAIRS = 10_000_000


class Links:
    """Which person gave which answer on each task."""

    def __init__(self, ballots: Ballots, weights: Floats | None = None) -> None:
        width = ballots.width
        self._shape = (width, width, ballots.workers)
        self.column = (ballots.label * ballots.workers + ballots.worker).astype(np.int32)
        backend = _gathers if len(ballots) * width <= MOST_GATHERED else _sparse_products
        self._to_columns, self._to_tasks = backend(ballots, self.column, weights)

    def count(self, chances: Floats) -> Floats:
        """From chances by truth and task, how often each person gave each answer to each truth."""
        return self._to_columns(chances).reshape(self._shape)

    def total(self, table: Floats) -> Floats:
        """By truth and task, the sum of the table's entries for the answers that were given."""
        return self._to_tasks(table.reshape(len(table), -1))


def _sparse_products(ballots: Ballots, column: Ints, weights: Floats | None) -> Products:
    from scipy.sparse import csr_array  # Takes longer to import than a small job takes to fit.

    starts = np.r_[0, ballots.votes.cumsum()].astype(np.int32)
    by_task = csr_array(
        (np.ones(len(ballots)) if weights is None else weights, column, starts),
        shape=(ballots.tasks, ballots.width * ballots.workers),
    )
    by_column = by_task.T
    return (
        lambda rows: np.ascontiguousarray((by_column @ rows.T).T),
        lambda rows: np.ascontiguousarray((by_task @ rows.T).T),
    )


def _gathers(ballots: Ballots, column: Ints, weights: Floats | None) -> Products:
    def product(source: Ints, target: Ints, size: int) -> Callable[[Floats], Floats]:
        source, width = source.astype(np.intp), ballots.width
        slots = (np.arange(width)[:, None] * size + target).ravel()

        def apply(rows: Floats) -> Floats:
            terms = rows.take(source, axis=1)
            terms = terms if weights is None else terms * weights
            return np.asarray(np.bincount(slots, terms.ravel(), width * size), float).reshape(
                -1, size
            )

        return apply

    columns = ballots.width * ballots.workers
    return product(ballots.task, column, columns), product(column, ballots.task, ballots.tasks)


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
