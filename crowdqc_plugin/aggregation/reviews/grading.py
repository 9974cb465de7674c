"""The default model of grades: two stages, with reviewers who may not be looking.

A grade is the output's quality plus the reviewer's bias plus noise. Each reviewer is one of a few
types, from precise to noisy, or careless: their grades ignore quality. Fitted by belief
propagation on standardised grades, so any scale gives the same result.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.reviews.abilities import Effects, Qualities, Spread, blurred
from crowdqc_plugin.aggregation.reviews.outputs import Outputs, Posterior, Scores
from crowdqc_plugin.aggregation.reviews.reviewers import Reviews, next_types
from crowdqc_plugin.aggregation.tallies import total
from crowdqc_plugin.answers import Floats, Ints

# Three attentive types, whose noise is a multiple of the crowd's, then two careless ones: one
# who grades at random and one who always gives the same grade.
_ATTENTIVE = np.array([1.0, 1.0, 1.0, 0.0, 0.0])
_NOISE = np.array([0.5, 1.0, 2.5, 1.3, 0.1])
_USUAL_MIX = np.array([0.2, 0.55, 0.15, 0.08, 0.02])
_USUAL_NOISE = 0.35
_PRIOR_WEIGHT = 10


@dataclass(frozen=True)
class Grading(Reviews):
    output: Ints
    grade: Floats


@dataclass(frozen=True)
class _State:
    quality: Qualities
    bias: Effects
    types: Floats
    """Types by workers."""
    noise: Spread
    others: Floats
    """For each review, its output's quality as the other reviews tell."""
    doubt: Floats
    """The variance of that."""


def fit_grading(outputs: Outputs, reviews: Grading, tolerance: float) -> Posterior:
    given = reviews.grade if len(reviews.grade) else np.zeros(1)
    centre, scale = given.mean(), given.std() or 1.0
    model = _Model(outputs, reviews, (reviews.grade - centre) / scale)
    start = _State(
        Qualities.unknown(outputs, 0.5, with_ease=True),
        Effects.unknown(reviews.worker, reviews.workers, 0.1),
        np.tile(_USUAL_MIX[:, None], reviews.workers),
        Spread(_USUAL_NOISE, _USUAL_NOISE, _PRIOR_WEIGHT),
        model.grade * 0,
        model.grade * 0,
    )
    fit = settle(model.step, start, lambda state: state.quality.contrasts(), 3e-4)
    state = fit.state
    attentive = _ATTENTIVE @ state.types
    leniency = reviews.by_worker(model.grade - state.others) / (model.count + 1)
    bias = attentive * state.bias.mean + (1 - attentive) * leniency
    signal = state.quality.ability.spread.value + state.quality.luck.value
    reliability = (_ATTENTIVE * signal / (signal + _NOISE * state.noise.value)) @ state.types
    scores = Scores(
        quality=centre + scale * state.quality.mean,
        ability=centre + scale * state.quality.ability.mean,
        reviewers={"bias": scale * bias, "reliability": reliability},
        warnings=fit.warnings,
    )
    miss = model.grade - state.bias.mean_elsewhere - state.others
    high, low = (
        ndtr((miss + edge / scale) / np.sqrt(state.doubt)) for edge in (tolerance, -tolerance)
    )
    shared = np.bincount(reviews.output)[reviews.output] > 1
    credit = np.where(shared, high - low, np.nan)
    return Posterior(
        scores, scale**2 * state.quality.variance, scale**2 * state.noise.value, credit
    )


class _Model:
    def __init__(self, outputs: Outputs, reviews: Grading, grade: Floats) -> None:
        self.outputs, self.reviews, self.grade = outputs, reviews, grade
        self.count = reviews.by_worker()
        # Careless grades centre on a level of the reviewer's own, maybe far from the crowd's.
        self.careless = self._evidence(grade, _NOISE[:, None], 1.0)

    def step(self, state: _State) -> _State:
        output, worker, noise = self.reviews.output, self.reviews.worker, state.noise.value
        sharpness = ((_ATTENTIVE / _NOISE) @ state.types)[worker]
        seen = (sharpness / noise, sharpness / noise * self.grade)
        told = blurred(*seen, state.bias.mean_elsewhere, state.bias.variance_elsewhere)
        quality = state.quality.given(*(total(output, x, len(self.outputs)) for x in told))
        others, doubt = quality.without(output, *told)
        bias = state.bias.given(*blurred(*seen, others, doubt))

        attentive = (_ATTENTIVE @ state.types)[worker]
        miss = self.grade - others - bias.mean_elsewhere
        own = noise / (noise + sharpness * (doubt + bias.variance_elsewhere))  # Share of the miss.
        spread = state.noise.given(sharpness @ (own * miss) ** 2, attentive @ own)
        # Noise and types can stand in for each other, and would seesaw if both moved at once.
        moved = _State(quality, bias, state.types, spread, others, doubt)
        return replace(moved, types=self._types(moved))

    def _types(self, state: _State) -> Floats:
        typical_doubt = self.reviews.by_worker(state.doubt) / self.count.clip(1)
        noise = _NOISE[:, None] * state.noise.value + typical_doubt
        attentive = self._evidence(self.grade - state.others, noise, state.bias.spread.value)
        fits = np.where(_ATTENTIVE[:, None] > 0, attentive, self.careless)
        return next_types(state.types, fits, self.count > 0, _USUAL_MIX)

    def _evidence(self, miss: Floats, noise: Floats, spread: float) -> Floats:
        """The log-likelihood of each worker's misses around an unknown level of their own."""
        summed, squares = self.reviews.by_worker(miss), self.reviews.by_worker(miss**2)
        pooled = noise + self.count * spread
        misfit = (squares - spread * summed**2 / pooled) / noise
        fit: Floats = -(misfit + (self.count - 1) * np.log(noise) + np.log(pooled)) / 2
        return fit
