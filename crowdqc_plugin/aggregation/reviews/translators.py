"""Translation ability from a vocabulary test (Ehara, Baba, Utiyama and Sumita 2016).

Someone who can translate a sentence reports its words by their vocabulary. Someone who cannot
reports them by their habit of claiming. Ability is expected near vocabulary.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from crowdqc_plugin.aggregation.tallies import total
from crowdqc_plugin.answers import Floats, Ints


class Parameters(NamedTuple):
    ability: Floats
    vocabulary: Floats
    claiming: Floats
    sentence_weights: Floats
    """Turn a sentence's features into its difficulty."""
    word_weights: Floats


@dataclass(frozen=True)
class Trials:
    """A trial is one translator and one sentence. A report is one word of a trial."""

    translators: int
    translator: Ints
    sentence_features: Floats
    grade: Floats
    """For each trial: 1 if acceptable, 0 if not, and NaN if ungraded."""
    trial: Ints
    word_features: Floats
    known: Floats

    def unpack(self, values: Floats) -> Parameters:
        sizes = [self.translators] * 3 + [self.sentence_features.shape[1]]
        return Parameters(*np.split(values, np.cumsum(sizes)))


def joint(trials: Trials, at: Parameters) -> tuple[Floats, Floats, Floats]:
    """The log-chances of each trial's reports with "can" and with "cannot" (two rows);
    then the log-odds of "can" for each trial, and of "known" for each report (two rows).
    """
    can = at.ability[trials.translator] - trials.sentence_features @ at.sentence_weights
    reporter = trials.translator[trials.trial]
    knows = (
        np.stack([at.vocabulary, at.claiming])[:, reporter] - trials.word_features @ at.word_weights
    )
    reports = [
        total(trials.trial, row, len(can)) for row in log_expit((2 * trials.known - 1) * knows)
    ]
    return log_expit(np.stack([can, -can])) + np.array(reports), can, knows


def objective(values: Floats, trials: Trials) -> tuple[float, Floats]:
    """The negative log-posterior and its gradient, with ungraded trials summed out."""
    at = trials.unpack(values)
    both, can, knows = joint(trials, at)
    both = np.where(trials.grade == np.array([[0], [1]]), -np.inf, both)
    either = np.logaddexp(*both)
    share = np.exp(both - either)
    can_slope = share[0] - expit(can)
    knows_slope = share[:, trials.trial] * (trials.known - expit(knows))
    reporter, people = trials.translator[trials.trial], trials.translators
    lead = at.ability - at.vocabulary
    slope = np.r_[
        total(trials.translator, can_slope, people) - lead,
        total(reporter, knows_slope[0], people) + lead - at.vocabulary,
        total(reporter, knows_slope[1], people) - at.claiming,
        -can_slope @ trials.sentence_features - at.sentence_weights,
        -knows_slope.sum(axis=0) @ trials.word_features - at.word_weights,
    ]
    return float((lead @ lead + values[people:] @ values[people:]) / 2 - either.sum()), -slope


def fit_translators(trials: Trials, held: Parameters | None = None) -> Parameters:
    """With `held`, its difficulties are kept, so that a newcomer is judged on the same scale."""
    people = np.repeat([1.0, 1.0, 0.0], trials.translators)
    features = trials.sentence_features.shape[1] + trials.word_features.shape[1]
    weights = np.r_[held.sentence_weights, held.word_weights] if held else np.zeros(features)
    start = np.r_[people, weights]
    free = len(people) if held else len(start)

    def partial(values: Floats) -> tuple[float, Floats]:
        loss, gradient = objective(np.r_[values, start[free:]], trials)
        return loss, gradient[:free]

    fit = minimize(partial, start[:free], method="L-BFGS-B", jac=True, tol=1e-10)
    return trials.unpack(np.r_[fit.x, start[free:]])
