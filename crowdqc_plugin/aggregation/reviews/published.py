"""The published two-stage models, and the plain baselines that they set out to beat."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.reviews.comparing import Duels
from crowdqc_plugin.aggregation.reviews.grading import Grading
from crowdqc_plugin.aggregation.reviews.outputs import Outputs, Scores
from crowdqc_plugin.answers import Floats

_MOST_PRECISION = 2.0
_AUTHOR_SHARE = 0.2


def mean_grade(outputs: Outputs, reviews: Grading) -> Scores:
    """An output with no grade gets the mean of all grades."""
    total, count = (np.bincount(reviews.output, x, len(outputs)) for x in (reviews.grade, None))
    return _plain(outputs, np.where(count > 0, total / count.clip(1), reviews.grade.mean()))


def win_count(outputs: Outputs, duels: Duels) -> Scores:
    return _plain(outputs, np.bincount(duels.winner, minlength=len(outputs)).astype(float))


def _plain(outputs: Outputs, quality: Floats) -> Scores:
    return Scores(quality, outputs.by_author(quality) / outputs.by_author().clip(1), {})


def grade_chances(score: Floats, top: int) -> Floats:
    """The chance of each grade from 1 to `top`, for each perceived score (Samejima 1969)."""
    return -np.diff(expit(score[:, None] - np.r_[-np.inf, 1:top, np.inf]))


class _TwoStage(NamedTuple):
    quality: Floats
    ability: Floats
    bias: Floats
    score: Floats
    steadiness: Floats
    """Each author's precision."""
    precision: Floats


def two_stage(outputs: Outputs, reviews: Grading) -> Scores:
    """Baba and Kashima (2013), on grades from 1 to the highest given, by coordinate ascent."""
    top, output, worker = reviews.grade.max(), reviews.output, reviews.worker
    lower = np.where(reviews.grade > 1, reviews.grade - 1, -np.inf)
    upper = np.where(reviews.grade < top, reviews.grade, np.inf)
    written, reviewed = outputs.by_author(), reviews.by_worker()

    def step(old: _TwoStage) -> _TwoStage:
        tau, lam = old.precision[worker], old.steadiness[outputs.author]
        slope = 1 - expit(old.score - lower) - expit(old.score - upper)
        # The log-likelihood bends by at most 1/2, so this step cannot overshoot.
        score = (old.score / 2 + slope + tau * (old.quality[output] + old.bias[worker])) / (
            tau + 0.5
        )
        weight, seen = (
            np.bincount(output, x, len(outputs)) for x in (tau, tau * (score - old.bias[worker]))
        )
        quality = (seen + lam * old.ability[outputs.author]) / (weight + lam)
        ability = (outputs.by_author(lam * quality) + top / 2) / (old.steadiness * written + 1)
        gap = score - quality[output]
        bias = reviews.by_worker(tau * gap) / (old.precision * reviewed + 1)
        luck = outputs.by_author((quality - ability[outputs.author]) ** 2)
        noise = reviews.by_worker((gap - bias[worker]) ** 2)
        # Only the priors tell good authors from kind reviewers, so solve for that shift outright.
        shift = (bias.sum() - (ability - top / 2).sum()) / (len(bias) + len(ability))
        precisions = (
            np.minimum(_MOST_PRECISION, (2 + count) / (2 + squares))
            for count, squares in ((written, luck), (reviewed, noise))
        )
        return _TwoStage(quality + shift, ability + shift, bias - shift, score, *precisions)

    middle = np.full(len(written), top / 2)
    ones = (np.ones(len(written)), np.ones(len(reviewed)))
    start = _TwoStage(middle[outputs.author], middle, 0 * reviewed, reviews.grade - 0.5, *ones)
    fit = settle(step, start, lambda state: state.quality, 1e-5)
    reviewers = {"bias": fit.state.bias, "precision": fit.state.precision}
    return Scores(fit.state.quality, fit.state.ability, reviewers, fit.warnings)


class _Hits(NamedTuple):
    quality: Floats
    ability: Floats
    reliability: Floats
    raw: Floats


def pairwise_hits(outputs: Outputs, duels: Duels) -> Scores:
    """Two-stage pairwise HITS (Sunahase, Baba and Kashima 2017). It can cycle for ever."""
    # Slow to import, and no other method needs them.
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import cg

    size, winner, loser = len(outputs), duels.winner, duels.loser
    met = coo_array((np.ones(len(winner)), (winner, loser)), shape=(size, size))
    linked = (met + met.T).tocsr().sign()
    degree = coo_array((np.diff(linked.indptr), np.diag_indices(size)), shape=(size, size))
    equations = degree.tocsr() - linked
    written, reviewed = outputs.by_author().clip(1), duels.by_worker().clip(1)

    def step(old: _Hits) -> _Hits:
        weight = old.reliability[duels.worker]
        margin = np.bincount(winner, weight, size) - np.bincount(loser, weight, size)
        # Started from zero, conjugate gradients stay on the solution of least norm.
        raw = cg(equations, margin, old.raw, rtol=1e-10, atol=1e-10)[0]
        quality = (1 - _AUTHOR_SHARE) * raw + _AUTHOR_SHARE * old.ability[outputs.author]
        agreed = (1 + np.sign((quality[winner] - quality[loser]).round(7))) / 2
        ability = outputs.by_author(quality) / written
        return _Hits(quality, ability, duels.by_worker(agreed) / reviewed, raw)

    start = _Hits(np.zeros(size), 0 * written, np.ones(duels.workers), np.zeros(size))
    fit = settle(step, start, lambda state: state.quality, most_rounds=100)
    quality, ability, reliability, _ = fit.state
    return Scores(quality.round(7), ability, {"reliability": reliability}, fit.warnings)
