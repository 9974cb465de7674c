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


def fit_em(ballots: Ballots, score: Callable[[Floats], Floats]) -> Estimate:
    """From the vote shares, learn and score in turn. `score` maps chances to log chances."""

    def step(chances: Floats) -> Floats:
        return ballots.cells.softmax(score(ballots.clamped(chances)))

    tolerance = TOLERANCE * np.count_nonzero(ballots.votes)
    fit = settle(step, ballots.vote_shares(), tolerance=tolerance, in_total=True)
    return Estimate(fit.state, warnings=fit.warnings)


def smoothed_rates(counts: Floats) -> Floats:
    return rates(counts + (0.5 + 0.5 * np.eye(len(counts)))[:, :, None])


def class_scores(ballots: Ballots, truth: Floats) -> Floats:
    """The log of how common each class is, as a column."""
    return np.asarray(np.log(truth @ (ballots.votes + ballots.is_gold > 0) + 1)[:, None])


def dawid_skene(ballots: Ballots) -> Estimate:
    cells = ballots.cells
    if not isinstance(cells, Grid):
        return _many_classes(ballots)
    links = Links(ballots)

    def score(chances: Floats) -> Floats:
        truth = chances.reshape(cells.shape)
        scores = links.total(np.log(smoothed_rates(links.count(truth))))
        scores += class_scores(ballots, truth)
        return scores.ravel()

    fit = fit_em(ballots, score)
    counts = links.count(ballots.clamped(fit.chances).reshape(cells.shape))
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
