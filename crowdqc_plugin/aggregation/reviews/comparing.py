"""The default model of comparisons: two stages, with reviewers who may not be looking.

A reviewer who looks prefers the left output with the chance Φ(left − right) (Thurstone 1927). One
who does not look picks a side by habit. Fitted by expectation propagation (Minka 2001), which
judges every review by the others alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.reviews.abilities import Qualities
from crowdqc_plugin.aggregation.reviews.outputs import Outputs, Posterior, Scores
from crowdqc_plugin.aggregation.reviews.reviewers import Reviews, next_types
from crowdqc_plugin.aggregation.tallies import total
from crowdqc_plugin.answers import Flags, Floats, Ints

# Types of reviewer: how often they look, and how often they pick the left when they do not.
# The last type looks, and has misread the task: it picks the worse output.
_LOOKS = np.array([0.97, 0.6, 0.6, 0.6, 0.0, 0.0, 0.0, -0.9])
_HABIT = np.array([0.5, 0.5, 0.95, 0.05, 0.5, 0.95, 0.05, 0.5])
_USUAL_MIX = np.array([0.7, 0.11, 0.03, 0.03, 0.08, 0.02, 0.02, 0.01])
_SIDES = np.array([[1.0], [-1.0]])


@dataclass(frozen=True)
class Duels(Reviews):
    winner: Ints
    loser: Ints
    left_won: Flags


@dataclass(frozen=True)
class _State:
    quality: Qualities
    precision: Floats
    """Two rows: what each review says of its winner, and of its loser."""
    pull: Floats
    types: Floats
    """Types by workers."""
    credit: Floats


def fit_comparing(outputs: Outputs, duels: Duels) -> Posterior:
    silent = np.zeros((2, len(duels.worker)))
    types = np.tile(_USUAL_MIX[:, None], duels.workers)
    start = _State(
        Qualities.unknown(outputs, 1.5, with_ease=False), silent, silent, types, silent[0]
    )
    fit = settle(_Model(outputs, duels).step, start, lambda state: state.quality.contrasts(), 1e-3)
    state = fit.state
    reviewers = {
        "bias": ((1 - _LOOKS) * (2 * _HABIT - 1)) @ state.types,
        "reliability": _LOOKS @ state.types,
    }
    scores = Scores(state.quality.mean, state.quality.ability.mean, reviewers, fit.warnings)
    compared = np.concatenate([duels.winner, duels.loser])
    # Comparisons tie a task's n qualities together, which sharpens their differences by n/(n-1).
    rivals = (outputs.by_task() - 1).clip(1)[outputs.task]
    tied = total(compared, state.precision.ravel(), len(outputs)) / rivals
    variance = 1 / (1 / state.quality.variance + tied)
    times_seen = np.bincount(compared)
    shared = (times_seen[duels.winner] > 1) | (times_seen[duels.loser] > 1)
    return Posterior(scores, variance, 1.0, np.where(shared, state.credit, np.nan))


class _Model:
    def __init__(self, outputs: Outputs, duels: Duels) -> None:
        self.outputs, self.duels = outputs, duels
        self.pair = np.stack([duels.winner, duels.loser])
        habit = np.where(duels.left_won, _HABIT[:, None], 1 - _HABIT[:, None])
        self.unlooking = (1 - _LOOKS)[:, None] * habit  # The chance of a pick of the plainly worse.
        self.active = duels.by_worker() > 0

    def step(self, state: _State) -> _State:
        mean, variance = state.quality.without(self.pair, state.precision, state.pull)
        lead, doubt = mean[0] - mean[1], variance[0] + variance[1]
        spread = np.sqrt(doubt + 1)
        z = lead / spread
        types, looks = self._types(state.types, ndtr(z))

        slope = looks * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        bend = np.maximum(slope * (slope + z), 0) / spread**2
        kept = 1 - np.minimum(bend * variance, 0.9)
        # Half steps, because all the reviews move at once.
        precision = (state.precision + bend / kept) / 2
        pull = (state.pull + (_SIDES * slope / spread + mean * bend) / kept) / 2
        evidence = (
            total(self.pair.ravel(), x.ravel(), len(self.outputs)) for x in (precision, pull)
        )
        quality = state.quality.given(*evidence)
        return _State(quality, precision, pull, types, ndtr(lead / np.sqrt(doubt)))

    def _types(self, before: Floats, if_looking: Floats) -> tuple[Floats, Floats]:
        """Each worker's type, and for each review P(the reviewer looked) over P(the review)."""
        chance = _LOOKS[:, None] * if_looking + self.unlooking
        fits = np.array([self.duels.by_worker(row) for row in np.log(chance)])
        types = next_types(before, fits, self.active, _USUAL_MIX)
        return types, _LOOKS @ (types.take(self.duels.worker, axis=1) / chance)
