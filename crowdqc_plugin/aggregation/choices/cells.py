"""Where a fit keeps its number for each task and candidate class: one flat array of cells."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from crowdqc_plugin.answers import Flags, Floats, Ints

TIE = 1e-9
"""Chances this close are equal: only the order of a sum could part them."""


class Cells(ABC):
    task: Ints
    label: Ints
    """The class of each cell, or -1 for a cell that stands for every class without its own."""
    of_answer: Ints
    stands_for: Floats
    """How many classes each cell stands for."""

    def __len__(self) -> int:
        return len(self.stands_for)

    @abstractmethod
    def find(self, task: Ints, label: Ints) -> Ints: ...

    @abstractmethod
    def reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        """One number for each task, from its cells."""

    @abstractmethod
    def spread(self, values: Floats) -> Floats:
        """Each task's number in all of its cells."""

    @abstractmethod
    def softmax(self, scores: Floats) -> Floats:
        """Chances from log scores, which are for one class each."""

    def tally(self, weights: Floats | None = None) -> Floats:
        """The sum of the answers' weights in each cell."""
        return np.bincount(self.of_answer, weights, len(self)).astype(float, copy=False)

    def shares(self, mass: Floats) -> Floats:
        total = self.reduce(np.add, mass)
        return mass / self.spread(np.where(total > 0, total, 1))

    def leaders(self, values: Floats) -> Flags:
        """The named classes that share their task's highest value."""
        named = np.where(self.label >= 0, values, -np.inf)
        return named >= self.spread(self.reduce(np.maximum, named) - TIE)


class Grid(Cells):
    """Every class for every task. Classes are rows, as numpy is slow along a short last axis."""

    def __init__(self, task: Ints, label: Ints, tasks: int, width: int) -> None:
        self.shape = (width, tasks)
        self.of_answer = self.find(task, label)
        self.stands_for = np.broadcast_to(1.0, width * tasks)

    @cached_property
    def task(self) -> Ints:  # type: ignore[override]
        return np.tile(np.arange(self.shape[1], dtype=np.int32), self.shape[0])

    @cached_property
    def label(self) -> Ints:  # type: ignore[override]
        return np.repeat(np.arange(self.shape[0], dtype=np.int16), self.shape[1])

    def find(self, task: Ints, label: Ints) -> Ints:
        return label.astype(np.intp) * self.shape[1] + task

    def reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        return np.asarray(operation.reduce(values.reshape(self.shape), axis=0))

    def spread(self, values: Floats) -> Floats:
        return np.tile(values, self.shape[0])

    def softmax(self, scores: Floats) -> Floats:
        rows = scores.reshape(self.shape)
        chances: Floats = rows - rows.max(axis=0)
        np.exp(chances, out=chances)
        chances /= chances.sum(axis=0)
        return chances.ravel()


class Shortlist(Cells):
    """For each task, one cell for each class that was named on it, and one for all the rest."""

    def __init__(self, task: Ints, label: Ints, tasks: int, width: int, answers: int) -> None:
        """The first `answers` rows are votes; the others only need a cell."""
        self._stride = int(label.max(initial=0)) + 2
        rest = np.arange(tasks) * self._stride
        self._keys, cell = np.unique(np.r_[self._key(task, label), rest], return_inverse=True)
        self.task, self.label = self._keys // self._stride, self._keys % self._stride - 1
        self.of_answer = cell[:answers]
        self.rest = cell[len(task) :]
        """Each task's first cell."""
        self.named = np.bincount(self.task, minlength=tasks) - 1
        self.stands_for = np.ones(len(self._keys))
        self.stands_for[self.rest] = float(width) - self.named

    def _key(self, task: Ints, label: Ints) -> Ints:
        return task.astype(np.int64) * self._stride + label + 1

    def find(self, task: Ints, label: Ints) -> Ints:
        return np.searchsorted(self._keys, self._key(task, label))

    def reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        return np.asarray(operation.reduceat(values, self.rest))

    def spread(self, values: Floats) -> Floats:
        return values[self.task]

    def softmax(self, scores: Floats) -> Floats:
        scores = np.where(self.stands_for > 0, scores, -np.inf)
        return self.shares(
            self.stands_for * np.exp(scores - self.spread(self.reduce(np.maximum, scores)))
        )


def runs(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Many ranges end to end: which range each element belongs to, and its value."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - (sizes.cumsum() - sizes))[owner]


def dense_codes(keys: Ints) -> Ints:
    """The same keys numbered from 0."""
    return np.unique(keys, return_inverse=True)[1]
