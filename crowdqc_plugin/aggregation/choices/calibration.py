"""Turn a model's chances, which are too sure, into ones that come true as often as they say.

People share mistakes, so the votes on a task overlap in what they tell, and very long odds are
never earned. Both corrections start from a cautious guess, which gold then moves: each gold task
was scored without its own label, so it is a fair test.
"""

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.answers import Flags, Floats

OVERLAP = 0.21
"""The correlation between two people's evidence on a task where all agree."""
BEND = 2.2
"""The log odds beyond which more evidence counts for less and less."""
USUAL_DISSENT = 0.1
"""The share of outvoted answers down to which those two hold."""
PROOF_OF_EASE = 100
"""About how many answers it takes to believe in a lower share."""
MOST_EASE = 3

_STEPS = np.linspace(-3, 3, 9)
_TRIALS = np.stack(np.meshgrid(_STEPS, _STEPS)).reshape(2, -1, 1)
"""Shifts to try on gold, in standard deviations: of the shape, and of the final log odds."""


def calibrate(ballots: Ballots, chances: Floats, scores: Floats, weight: Floats) -> Floats:
    """`scores` are the logarithms behind `chances`, and `weight` is each vote's log odds."""
    cells = ballots.cells
    odds, leads = _log_odds(ballots, scores), cells.leaders(chances)
    # Dissent marks an ambiguous task, where people are misled together more often.
    others = _other_voices(ballots, weight) * (1 + 2 * _dissent(ballots, leads, weight))
    shifts = _first_shifts(ballots, leads)
    tests = ballots.is_gold & (ballots.votes > 0)
    # With three classes or more, even odds can be too sure. Only gold can show by how much.
    pivot = np.log(min(2, ballots.width - 1)) * tests.sum() / (tests.sum() + 5)
    if tests.any():
        hits = np.bincount(cells.task[ballots.accepted], leads[ballots.accepted], ballots.tasks)
        right = hits[tests] / np.bincount(cells.task[leads], minlength=ballots.tasks)[tests]
        shifts = _learn_shifts(odds[tests], others[tests], right, pivot, _TRIALS + shifts[:, None])
    return ballots.held_to(chances, _honest(odds, others, shifts, pivot))


def _first_shifts(ballots: Ballots, leads: Flags) -> Floats:
    """Bolder where people seldom disagree: tasks that mislead all come with many that split."""
    several = ballots.votes > 1
    against = ballots.by_task(1.0 - leads[ballots.cells.of_answer])[several]
    rate = (against.sum() + USUAL_DISSENT * PROOF_OF_EASE) / (
        ballots.votes[several].sum() + PROOF_OF_EASE
    )
    return np.array([[np.log(np.clip(USUAL_DISSENT / rate, 1, MOST_EASE)) / 0.3], [0]])


def _learn_shifts(
    odds: Floats, others: Floats, right: Floats, pivot: float, trials: Floats
) -> Floats:
    """The posterior mean, given which gold tasks the votes got `right`."""
    fit = -(_TRIALS**2).sum(axis=(0, 2)) / 2
    for start in range(0, len(odds), 1000):
        part = slice(start, start + 1000)
        stated = _honest(odds[part], others[part], trials, pivot).clip(1e-9, 1 - 1e-9)
        fit += np.log(stated) @ right[part] + np.log1p(-stated) @ (1 - right[part])
    return np.asarray(np.average(trials, axis=1, weights=np.exp(fit - fit.max())))


def _other_voices(ballots: Ballots, weight: Floats) -> Floats:
    """How many votes beyond the first carry a task's evidence. Guessers hardly count."""
    odds = np.exp(weight)
    evidence = weight * (odds - 1) / (odds + (ballots.width - 1))
    voices = ballots.by_task(evidence) ** 2 / (ballots.by_task(evidence**2) + 1e-18)
    return np.asarray(np.maximum(voices - 1, 0))


def _dissent(ballots: Ballots, leads: Flags, weight: Floats) -> Floats:
    """The share of each task's weight that is against its best class."""
    against, size = leads[ballots.cells.of_answer] != (weight > 0), np.abs(weight)
    return ballots.by_task(size * against) / (ballots.by_task(size) + 1e-9)


def _log_odds(ballots: Ballots, scores: Floats) -> Floats:
    """Of each task's best class against all the others, where `chances` would round to 1."""
    cells = ballots.cells
    best = cells.reduce(np.maximum, np.where(cells.label >= 0, scores, -np.inf))
    behind = scores - cells.spread(best)
    level = (behind == 0) & (cells.label >= 0)
    rest = cells.reduce(np.add, np.where(level, 0, np.exp(behind.clip(max=50)) * cells.stands_for))
    rest += cells.reduce(np.add, level.astype(float)) - 1
    # After thousands of votes even `rest` rounds to 0, and the nearest rival stands for it.
    rival = cells.reduce(np.maximum, np.where(level | (cells.stands_for == 0), -1e9, behind))
    return np.where(rest > 1e-300, -np.log(rest + 1e-300), -rival)


def _honest(odds: Floats, others: Floats, shifts: Floats, pivot: float) -> Floats:
    """The chance that the best class is right. Log odds below `-pivot` are left alone."""
    overlap, bend = OVERLAP * np.exp(-0.3 * shifts[0]), BEND * np.exp(0.3 * shifts[0])
    lead = np.maximum(odds + pivot, 0)
    earned = bend * np.arcsinh(lead / (1 + overlap * others) / bend) * np.exp(0.25 * shifts[1])
    return np.asarray(1 / (1 + np.exp(lead - odds - earned)))
