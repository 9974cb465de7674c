"""Which tasks to join into hyper questions. The draw depends on the answers, never on names."""

from itertools import combinations
from math import comb
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.answers import Ints

Hashes: TypeAlias = NDArray[np.uint64]

MOST_LISTED = 5000
MOST_SHUFFLES = 100
ANSWER_VISITS = 3_000_000
"""Large jobs get fewer shuffles, to look at about this many answers in all."""


def scramble(values: Ints | Hashes, salt: int = 0) -> Hashes:
    """A well-mixed hash of each value, with the multipliers of SplitMix64."""
    mixed = values.astype(np.uint64) + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(multiplier)
    return np.asarray(mixed ^ (mixed >> np.uint64(31)))


def _hash_sums(group: Ints, values: Hashes, groups: int) -> Hashes:
    sums = np.zeros(groups, np.uint64)
    np.add.at(sums, group, values)
    return sums


class Sampler:
    def __init__(self, ballots: Ballots) -> None:
        self.ballots = ballots
        # Colour refinement: tasks are known by who said what, and people by what they said.
        said, tasks = scramble(ballots.label), scramble(ballots.votes)
        for _ in range(3):
            heard = scramble(tasks[ballots.task] ^ said)
            workers = _hash_sums(ballots.worker, heard, ballots.workers)
            tasks = _hash_sums(
                ballots.task, scramble(workers[ballots.worker] ^ said), ballots.tasks
            )
        self.task_marks, self._worker_marks = tasks, workers
        """Equal for tasks that the answers cannot tell apart."""

    def subsets(self, tasks: Ints, size: int) -> Ints:
        """Rows of `size` different tasks: every such row if they are few, or else a sample."""
        if comb(len(tasks), size) <= MOST_LISTED:
            return np.array(list(combinations(tasks.tolist(), size)), np.intp).reshape(-1, size)
        shuffles = min(MOST_SHUFFLES, max(3, ANSWER_VISITS // len(self.ballots)))
        rows = np.concatenate([self._blocks(tasks, size, draw) for draw in range(shuffles)])
        return rows[np.unique(scramble(rows).sum(axis=1), return_index=True)[1]]

    def _blocks(self, tasks: Ints, size: int, draw: int) -> Ints:
        """Hand each task to one of its voters, shuffle each voter's tasks, and cut them up."""
        holder = np.zeros(self.ballots.tasks, np.uint64)
        turn = scramble(self._worker_marks, draw)[self.ballots.worker]
        np.maximum.at(holder, self.ballots.task, turn)
        tasks = tasks[np.lexsort((scramble(self.task_marks[tasks], draw), holder[tasks]))]
        _, first, pile, sizes = np.unique(holder[tasks], True, True, True)
        place = np.arange(len(tasks)) - first[pile]
        return np.reshape(tasks[place < (sizes - sizes % size)[pile]], (-1, size))
