"""Models of ratings on a short ordered scale. A level is a position on that scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.tallies import means, pair_up, total
from crowdqc_plugin.answers import Answers, Floats, Ints

USUAL_WAYS = np.array([0.6, 0.08, 0.08, 0.14, 0.1])
"""How often a new person is exact, lenient, harsh, vague, or rates out of habit."""
WAYS_PRIOR, HABIT_PRIOR = 5, 5


@dataclass(frozen=True)
class Ratings:
    """A use is one person's use of one level, however often."""

    answers: Answers
    levels: int
    level: Ints
    """For each answer."""
    gold: Floats
    """Tasks by levels: 1 for an accepted level, and all 1 where there is no gold."""

    @cached_property
    def uses(self) -> tuple[Ints, Ints, Ints]:
        """The person and the level of each use, then the use of each answer."""
        return pair_up(self.answers.worker, self.level)

    @cached_property
    def by_task(self) -> "csr_array[np.float64]":
        """Tasks by uses."""
        shape = len(self.gold), len(self.uses[0])
        return csr_array((np.ones(len(self.level)), (self.answers.task, self.uses[2])), shape)

    def posterior(self, likelihood: Floats, prior: Floats) -> Floats:
        """Tasks by true levels, from a likelihood that is uses by true levels."""
        posterior: Floats = softmax(self.by_task @ np.log(likelihood) + np.log(prior), axis=1)
        return posterior

    def clamped(self, posterior: Floats) -> Floats:
        kept = (posterior + 1e-300) * self.gold
        clamped: Floats = kept / kept.sum(axis=1, keepdims=True)
        return clamped

    def per_person(self, by_use: Floats) -> Floats:
        people = len(self.answers.workers)
        return np.array([total(self.uses[0], column, people) for column in by_use.T]).T


@dataclass(frozen=True)
class Model:
    likelihood: Floats
    """Uses by true levels."""
    prior: Floats
    warnings: list[str]


def fit_ways(ratings: Ratings) -> Model:
    """Each person mixes five ways of rating, so that a few answers are enough to place them."""
    person, level, use = ratings.uses
    answers, levels = ratings.answers, ratings.levels
    popular = (total(ratings.level, None, levels) + 1) / (len(answers) + levels)
    # A habit is judged by the person's other answers, or it would explain every answer.
    used = total(use, None, len(person))
    others = total(answers.worker, None, len(answers.workers))[person] - 1
    habit = (used - 1 + HABIT_PRIOR * popular[level]) / (others + HABIT_PRIOR)
    kernels = _kernels(levels)[:, :, level].transpose(2, 0, 1)
    ways = np.concatenate([kernels, habit[:, None, None] * np.ones((1, 1, levels))], axis=1)
    telling = (answers.votes() > 1) | (ratings.gold.min(axis=1) == 0)

    def likelihood(mix: Floats) -> Floats:
        mixed: Floats = np.einsum("uw,uwt->ut", mix[person], ways)
        return mixed

    def step(state: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        mix, prior = state
        chance = likelihood(mix)
        truth = ratings.clamped(ratings.posterior(chance, prior)) * telling[:, None]
        blame = np.einsum("ut,uwt->uw", ratings.by_task.T @ truth / chance, ways)
        counts = ratings.per_person(blame) * mix
        crowd = (counts.sum(axis=0) + 10 * USUAL_WAYS) / (counts.sum() + 10)
        mix = (counts + WAYS_PRIOR * crowd) / (counts.sum(axis=1, keepdims=True) + WAYS_PRIOR)
        return mix, _shares(truth)

    start: tuple[Floats, Floats] = np.tile(USUAL_WAYS, (len(answers.workers), 1)), popular
    fit = settle(step, start, lambda state: np.append(*state), tolerance=3e-4)
    return Model(likelihood(fit.state[0]), fit.state[1], fit.warnings)


def fit_matrices(ratings: Ratings, two_class: bool) -> Model:
    """A confusion matrix for each person (Raykar and Yu, 2011).

    With `two_class`, the truth is one of the scale's two ends.
    """
    person, level, _ = ratings.uses
    task, levels = ratings.answers.task, ratings.levels
    smooth = 0.5 + 0.5 * (level[:, None] == np.arange(levels)) * (not two_class)
    possible = np.ones(levels)
    start: Floats = np.asarray(ratings.by_task @ np.eye(levels)[level])
    if two_class:
        possible[1:-1] = 1e-300
        high = np.nan_to_num(means(task, ratings.level / (levels - 1), len(start)))
        start = np.zeros_like(start)
        start[:, 0], start[:, -1] = 1 - high, high
    voted = ratings.answers.votes()[:, None] > 0

    def model(truth: Floats) -> tuple[Floats, Floats]:
        counts = ratings.by_task.T @ truth
        whole = ratings.per_person(counts)[person] + 0.5 * (levels + (not two_class))
        return (counts + smooth) / whole, _shares(truth * voted) * possible

    start = ratings.clamped(start)
    fit = settle(lambda truth: ratings.clamped(ratings.posterior(*model(truth))), start)
    return Model(*model(fit.state), fit.warnings)


def spammer_score(low: Floats, high: Floats) -> Floats:
    """Raykar and Yu's (2011) score from 0, a spammer, to 1.

    Each row gives how a person spreads their ratings when the truth is low, and when it is high.
    """
    area = (high * (np.cumsum(low, axis=-1) - low / 2)).sum(axis=-1)
    score: Floats = (2 * area - 1) ** 2
    return score


def _shares(truth: Floats) -> Floats:
    counts = truth.sum(axis=0) + 1
    shares: Floats = counts / counts.sum()
    return shares


def _kernels(levels: int) -> Floats:
    """Ways by true levels by given levels. A slip on a long scale covers more levels."""
    off = np.arange(levels) - np.arange(levels)[:, None]
    slip = off / max(1, (levels - 1) / 6)
    weights = np.exp([-8 * abs(off), -2 * abs(slip - 1), -2 * abs(slip + 1), -abs(slip)])
    kernels: Floats = weights / weights.sum(axis=2, keepdims=True)
    return kernels
