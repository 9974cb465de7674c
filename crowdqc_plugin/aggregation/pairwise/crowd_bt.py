"""Crowd-BT (Chen, Bennett, Collins-Thompson and Horvitz, 2013)."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from crowdqc_plugin.aggregation.convergence import Settled, settle
from crowdqc_plugin.aggregation.tallies import total
from crowdqc_plugin.answers import Floats, Ints

PULL = 0.5
"""The weight of one win and one loss against a dummy item, which keep every score finite."""

State: TypeAlias = tuple[Floats, Floats, Floats]
"""The scores, each person's honesty, and the last move of the scores."""


@dataclass(frozen=True)
class Duels:
    """One row for each vote. A draw is two rows of half the weight."""

    items: int
    winner: Ints
    loser: Ints
    worker: Ints
    weight: Floats
    passed: Floats
    failed: Floats
    """The last two count each person's answers to gold."""


def meant(wins: Floats, honesty: Floats) -> Floats:
    """The chance that the item which a person picked is the one that seemed better to them."""
    chance: Floats = (
        honesty * wins / np.maximum(honesty * wins + (1 - honesty) * (1 - wins), 1e-300)
    )
    return chance


def fit_crowd_bt(duels: Duels, trust_all: bool = False) -> Settled[tuple[Floats, Floats]]:
    """The items' scores, and how often each person reports what they see and not the reverse.

    With `trust_all` it is the plain Bradley-Terry model.
    """
    winner, loser, worker, weight = duels.winner, duels.loser, duels.worker, duels.weight
    people, items = len(duels.passed), duels.items
    seen = total(worker, weight, people) + duels.passed + duels.failed

    def step(state: State) -> State:
        score, honesty, speed = state
        wins, honest = expit(score[winner] - score[loser]), honesty[worker]
        sincere = weight * meant(wins, honest)
        push, bend = sincere - weight * wins, weight * wins * (1 - wins)
        lean = np.tanh(score / 2)
        slope = total(winner, push, items) - total(loser, push, items) - PULL * lean
        # Twice the diagonal bounds the curvature, so that all items can move at once.
        curve = 2 * (total(winner, bend, items) + total(loser, bend, items)) + PULL / 2
        move = slope / curve
        # Momentum, which is dropped whenever it points the wrong way.
        speed = move + (0.9 * speed if slope @ speed > 0 else 0)
        if not trust_all:
            honesty = (total(worker, sincere, people) + duels.passed + 2) / (seen + 3)
        return score + speed, honesty, speed

    start: State = np.zeros(items), np.full(people, 1 if trust_all else 0.9), np.zeros(items)
    fit = settle(step, start, lambda state: np.append(*state[:2]), tolerance=1e-4)
    return Settled(fit.state[:2], fit.rounds, fit.converged)
