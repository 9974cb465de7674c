"""Dawid and Skene, "Maximum likelihood estimation of observer error-rates using the EM algorithm",
Applied Statistics 1979: with a full matrix for each person, or with one accuracy.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.choices.cells import Grid
from crowdqc_plugin.aggregation.choices.matrices import Links, Pairs, rates, spammer_scores
from crowdqc_plugin.aggregation.choices.skill import CROWD_PULL, Skills
from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.answers import Floats

TOLERANCE = 1e-3
"""The mean change in a task's chances below which a fit has settled."""
FEWEST_FOR_PATTERN = 30
"""It takes more answers than this to see which mistakes a crowd makes."""


def fit_em(ballots: Ballots, score: Callable[[Floats], Floats]) -> Estimate:
    """From the vote shares, learn and score in turn. `score` maps chances to log chances."""

    def step(chances: Floats) -> Floats:
        return ballots.cells.softmax(score(ballots.clamped(chances)))

    tolerance = TOLERANCE * np.count_nonzero(ballots.votes)
    fit = settle(step, ballots.vote_shares(), tolerance=tolerance, in_total=True)
    return Estimate(fit.state, warnings=fit.warnings)


def smoothed_rates(counts: Floats) -> Floats:
    """Each row starts from a few answers, which fall as the crowd's do once that is known.

    Spread evenly, they would blur a rare class most, and it would shrink with every round. All
    classes start from one accuracy, or a crowd's slight lean would feed itself instead.
    """
    same = np.eye(len(counts))
    even = 0.5 + 0.5 * same
    crowd = counts.sum(axis=2) + 5 * even
    right = crowd.trace() / crowd.sum()
    pattern = right * same + (1 - right) * rates(crowd * (1 - same))
    known = 1 - FEWEST_FOR_PATTERN / max(FEWEST_FOR_PATTERN, counts.sum())
    start = even + known * (pattern * even[0].sum() - even)
    return rates(counts + start[:, :, None])


def lessons(ballots: Ballots, chances: Floats) -> Floats:
    """Chances by truth and task, less the lone votes.

    Nothing holds a lone vote's truth in place, so learning from it feeds the commonest class
    until that class has every task.
    """
    return np.asarray(chances.reshape(ballots.width, -1) * ballots.checked)


def class_scores(truth: Floats) -> Floats:
    """The log of how common each class is, as a column."""
    return np.asarray(np.log(truth.sum(axis=1, keepdims=True) + 1))


def dawid_skene(ballots: Ballots) -> Estimate:
    if not isinstance(ballots.cells, Grid):
        return _many_classes(ballots)
    links = Links(ballots)

    def score(chances: Floats) -> Floats:
        truth = lessons(ballots, chances)
        scores = links.total(np.log(smoothed_rates(links.count(truth))))
        scores += class_scores(truth)
        return scores.ravel()

    fit = fit_em(ballots, score)
    counts = links.count(ballots.clamped(fit.chances).reshape(ballots.cells.shape))
    details = {
        "accuracy": counts.trace() / np.maximum(counts.sum(axis=(0, 1)), 1),
        "spammer_score": spammer_scores(smoothed_rates(counts)),
    }
    return replace(fit, worker_details=details)


def _many_classes(ballots: Ballots) -> Estimate:
    """Rows are nearly empty here, so they lean on the person's accuracy and leave the task out."""
    pairs, skills = Pairs(ballots), Skills(ballots)

    def score(chances: Floats) -> Floats:
        accuracy = skills.fit(chances).elsewhere[pairs.answer]
        stray = (1 - accuracy) / (ballots.width - 1)
        entry, row = (count - chances[pairs.cell] for count in pairs.count(chances))
        usual = CROWD_PULL * np.where(pairs.agrees, accuracy, stray)
        return pairs.total(np.log((entry + usual) / (row + CROWD_PULL) / stray))

    fit = fit_em(ballots, score)
    accuracy = skills.fit(fit.chances).accuracy
    beyond_chance = (accuracy * ballots.width - 1) / (ballots.width - 1)
    return replace(fit, worker_details={"accuracy": accuracy, "spammer_score": beyond_chance**2})


def spammer_ranking(ballots: Ballots) -> Estimate:
    """Dawid-Skene, with people ranked from 1, the least like a spammer."""
    fit = dawid_skene(ballots)
    scores = fit.worker_details["spammer_score"].round(4)
    rank = len(scores) + 1 - np.searchsorted(np.sort(scores), scores, side="right")
    return replace(fit, worker_details={**fit.worker_details, "spammer_rank": rank})


def one_coin(ballots: Ballots) -> Estimate:
    """Each person has one accuracy, their mistakes fall evenly, and classes are equally likely."""
    answered = ballots.by_worker()

    def accuracy(chances: Floats) -> Floats:
        return (ballots.by_worker(ballots.right(chances)) + 1) / (answered + 1.5)

    fit = fit_em(
        ballots,
        lambda chances: ballots.cells.tally(ballots.vote_weight(accuracy(chances))[ballots.worker]),
    )
    return replace(fit, worker_details={"accuracy": accuracy(fit.chances)})
