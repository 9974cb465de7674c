"""Exact answers from an open set, where the truth may be an answer that nobody gave.

Lin, Mausam and Weld, "Crowdsourcing control: moving beyond multiple choice", UAI 2012. A person
is right with chance (1 - difficulty) ** error, and wrong answers repeat as in a Chinese
restaurant process with concentration 1.
"""

from math import lgamma
from typing import NamedTuple

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.answers import Floats

TOLERANCE = 1e-3


class _Fit(NamedTuple):
    difficulty: Floats
    error: Floats
    chances: Floats


class OpenSet:
    def __init__(self, ballots: Ballots) -> None:
        self.ballots = ballots
        cells = ballots.cells
        given = cells.tally().astype(np.intp)
        self._given, self._unseen = given > 0, cells.label < 0
        log_factorial = np.array([lgamma(n + 1) for n in range(int(ballots.votes.max()) + 1)])
        # How likely the wrong answers are to group as they do, if this cell is the truth.
        self._grouping = -log_factorial[np.maximum(given - 1, 0)]
        self._grouping -= log_factorial[ballots.votes[cells.task] - given]
        self._distinct = np.maximum(cells.reduce(np.add, self._given.astype(float)), 1)

    def chances(self, difficulty: Floats, error: Floats) -> Floats:
        ballots, cells = self.ballots, self.ballots.cells
        loss = self._loss(difficulty, error)
        log_unseen = np.maximum(ballots.votes, 1) * np.log(difficulty)
        log_seen = np.log(-np.expm1(log_unseen) / self._distinct)
        prior = np.where(self._given, cells.spread(log_seen), -np.inf)
        prior[self._unseen] = log_unseen
        scores = prior + self._grouping + cells.tally(-loss - np.log(-np.expm1(-loss)))
        return cells.shares(np.exp(scores - cells.spread(cells.reduce(np.maximum, scores))))

    def _loss(self, difficulty: Floats, error: Floats) -> Floats:
        """Minus the log of each answer's chance of being right."""
        return np.asarray(-np.log1p(-difficulty)[self.ballots.task] * error[self.ballots.worker])

    def _misfit(self, right: Floats, difficulty: Floats, error: Floats) -> tuple[Floats, Floats]:
        """The slope and a safe curvature of each answer's log likelihood in its log loss."""
        loss = self._loss(difficulty, error)
        per_miss = loss / np.expm1(loss.clip(max=50))
        slope = (1 - right) * per_miss - right * loss
        return slope, right * loss + (1 - right) * per_miss * (loss + per_miss - 1)

    def step(self, fit: _Fit) -> _Fit:
        """One Newton step for errors, under a log-normal prior, then difficulties, Beta(2, 2)."""
        ballots, (hard, error, _) = self.ballots, fit
        chances = self.chances(hard, error)
        right = ballots.right(chances)
        slope, curve = map(ballots.by_worker, self._misfit(right, hard, error))
        error = error * np.exp(((slope - np.log(error)) / (curve + 1)).clip(-0.5, 0.5))

        slope, curve = map(ballots.by_task, self._misfit(right, hard, error))
        reach = hard / -np.log1p(-hard)
        unseen, all_miss = ballots.clamped(chances)[self._unseen], hard**ballots.votes
        surprise = np.where(ballots.votes > 0, unseen - all_miss, 0) / (1 - all_miss + 1e-12)
        slope = slope * reach + surprise * ballots.votes * (1 - hard) + 1 - 2 * hard
        curve = curve * reach**2 + ballots.votes * hard * (1 - hard) * unseen + 1
        odds = hard / (1 - hard) * np.exp((slope / curve).clip(-0.5, 0.5))
        return _Fit(odds / (1 + odds), error, chances)


def open_set(ballots: Ballots) -> Estimate:
    """`ballots` must be an open set, so that each task has a cell for the unseen answers."""
    first = _Fit(np.full(ballots.tasks, 0.5), np.ones(ballots.workers), np.zeros(0))
    fit = settle(OpenSet(ballots).step, first, lambda fit: np.log(fit.error), TOLERANCE)
    difficulty, error, chances = fit.state
    details = {
        "difficulty": difficulty,
        "unseen": ballots.clamped(chances)[ballots.cells.label < 0],
    }
    return Estimate(chances, {"error_factor": error}, details, fit.warnings)
