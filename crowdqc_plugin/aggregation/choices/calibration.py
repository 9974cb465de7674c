"""Turn a model's chances, which are too sure, into ones that come true as often as they say.

People share mistakes, so the votes on a task overlap in what they tell, and very long odds are
never earned. Both corrections start from a cautious guess, which gold then moves: each gold task
was scored without its own label, so it is a fair test.
"""

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.answers import Floats

OVERLAP = 0.2
"""The correlation between two people's evidence on one task."""
BEND = 2.5
"""The log odds beyond which more evidence counts for less and less."""
SPREAD = 0.8
"""How far off either guess may be, as the standard deviation of its logarithm."""

_STEPS = np.linspace(-2.5, 2.5, 7)
_TRIALS = np.stack(np.meshgrid(_STEPS, _STEPS)).reshape(2, -1, 1)


def calibrate(ballots: Ballots, chances: Floats, scores: Floats, weight: Floats) -> Floats:
    """`scores` are the logarithms behind `chances`, and `weight` is each vote's log odds."""
    cells = ballots.cells
    leads = cells.leaders(chances)
    odds = _log_odds(ballots, scores)
    # Guessers add little, so they hardly count among the votes that overlap.
    voices = ballots.by_task(np.abs(weight)) ** 2 / (ballots.by_task(weight**2) + 1e-12)
    others = np.maximum(voices - 1, 0)
    pivot = np.log(min(ballots.width - 1, 2))
    tests = ballots.is_gold & (ballots.votes > 0)
    hits = np.bincount(cells.task[ballots.accepted], leads[ballots.accepted], ballots.tasks)
    right = hits[tests] / np.bincount(cells.task[leads], minlength=ballots.tasks)[tests]
    trials = _honest(odds[tests], others[tests], pivot, _TRIALS).clip(1e-9, 1 - 1e-9)
    fit = np.log(trials) @ right + np.log1p(-trials) @ (1 - right)
    fit -= (_TRIALS**2).sum(axis=(0, 2)) / 2
    shifts = np.average(_TRIALS, axis=1, weights=np.exp(fit - fit.max()))
    return ballots.held_to(chances, _honest(odds, others, pivot, shifts))


def _log_odds(ballots: Ballots, scores: Floats) -> Floats:
    """Of each task's best class against all the others, where `chances` would round to 1."""
    cells = ballots.cells
    best = cells.reduce(np.maximum, np.where(cells.label >= 0, scores, -np.inf))
    behind = scores - cells.spread(best)
    level = (behind == 0) & (cells.label >= 0)
    rest = cells.reduce(np.add, np.where(level, 0, np.exp(behind.clip(max=50)) * cells.stands_for))
    return -np.log(rest + (cells.reduce(np.add, level.astype(float)) - 1) + 1e-300)


def _honest(odds: Floats, others: Floats, pivot: float, shifts: Floats) -> Floats:
    """The chance that the best class is right. Log odds below `-pivot` are left alone."""
    overlap, bend = OVERLAP * np.exp(SPREAD * shifts[0]), BEND * np.exp(SPREAD * shifts[1])
    lead = np.maximum(odds + pivot, 0)
    earned = odds - lead + bend * np.arcsinh(lead / (1 + overlap * others) / bend)
    return np.asarray(1 / (1 + np.exp(-earned)))
