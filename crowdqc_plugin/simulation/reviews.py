"""Simulated authors and reviewers, whose true qualities are known."""

from dataclasses import dataclass
from itertools import combinations
from math import sqrt

import numpy as np

from crowdqc_plugin.answers import Floats, Ints
from crowdqc_plugin.results import Columns


@dataclass(frozen=True)
class ReviewCrowd:
    """Spreads are standard deviations, in points of a five-point scale."""

    tasks: int = 200
    outputs: int = 4
    """For each task."""
    authors: int = 20
    reviewers: int = 30
    ability: float = 0.6
    luck: float = 0.6
    ease: float = 0.3
    noise: float = 0.6
    bias: float = 0.0
    """In grades, leniency. In comparisons, a lean to one side."""
    careless: float = 0.0
    """The share of reviewers who answer at random."""
    taste: float = 0.0
    """How much each reviewer likes each author's style, which no model here allows for."""
    heavy_tails: bool = False


class SimulatedReviews:
    def __init__(self, crowd: ReviewCrowd, seed: int) -> None:
        self.crowd, self._rng = crowd, np.random.default_rng(seed)
        self.ability = self._draw(crowd.ability, crowd.authors)
        self.bias = self._rng.normal(0, crowd.bias, crowd.reviewers)
        self.careless = np.arange(crowd.reviewers) < crowd.careless * crowd.reviewers
        self._taste = self._draw(crowd.taste, crowd.reviewers, crowd.authors)
        self.author = self._distinct(crowd.authors, crowd.tasks, crowd.outputs)
        """Tasks by outputs, as is `quality`."""
        luck = self._draw(crowd.luck, crowd.tasks, crowd.outputs)
        self.quality = self.ability[self.author] + luck + self._draw(crowd.ease, crowd.tasks, 1)
        self.best = self.author[np.arange(crowd.tasks), self.quality.argmax(axis=1)]

    def grades(self, each: int) -> Columns:
        """`each` grades of every output, by different reviewers."""
        task, place = np.divmod(np.arange(self.quality.size).repeat(each), self.crowd.outputs)
        worker = self._distinct(self.crowd.reviewers, self.quality.size, each).ravel()
        grade = (3 + self._perceived(task, place, worker) + self.bias[worker]).round().clip(1, 5)
        grade = np.where(self.careless[worker], self._rng.integers(1, 6, len(task)), grade)
        return _columns(task=task, author=self.author[task, place], worker=worker, label=grade)

    def comparisons(self, each: int) -> Columns:
        """As many comparisons as `grades(each)` has grades, spread evenly over the pairs."""
        crowd, count = self.crowd, each * self.crowd.outputs
        pairs = sorted(combinations(range(crowd.outputs), 2), key=self._ring_distance)
        places = np.tile(np.resize(pairs, (count, 2)), (crowd.tasks, 1))
        left, right = self._rng.permuted(places, axis=1).T
        task = np.arange(crowd.tasks).repeat(count)
        worker = self._distinct(crowd.reviewers, crowd.tasks, count).ravel()
        lead = self._perceived(task, left, worker) - self._perceived(task, right, worker)
        lead = np.where(self.careless[worker], self._draw(1, len(task)), lead + self.bias[worker])
        left, right = self.author[task, left], self.author[task, right]
        label = np.where(lead > 0, left, right)
        return _columns(task=task, worker=worker, left=left, right=right, label=label)

    def _ring_distance(self, pair: tuple[int, int]) -> int:
        """Neighbours meet first, so that every output is seen equally often."""
        return min(pair[1] - pair[0], self.crowd.outputs - pair[1] + pair[0])

    def _perceived(self, task: Ints, place: Ints, worker: Ints) -> Floats:
        liking = self._taste[worker, self.author[task, place]]
        seen: Floats = self.quality[task, place] + liking + self._draw(self.crowd.noise, len(task))
        return seen

    def _draw(self, spread: float, *shape: int) -> Floats:
        if self.crowd.heavy_tails:
            return spread / sqrt(3) * self._rng.standard_t(3, shape)
        return self._rng.normal(0, spread, shape)

    def _distinct(self, people: int, rows: int, each: int) -> Ints:
        return np.array([self._rng.choice(people, each, replace=False) for _ in range(rows)])


def _columns(**columns: Ints | Floats) -> Columns:
    return {name: values.astype(int).tolist() for name, values in columns.items()}
