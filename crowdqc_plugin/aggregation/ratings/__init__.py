"""Methods for ratings: numbers on an ordered scale."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from crowdqc_plugin.aggregation.numbers import fit_numbers, plain
from crowdqc_plugin.aggregation.ratings.opinion import mean_intervals
from crowdqc_plugin.aggregation.ratings.ordinal import (
    Ratings,
    fit_matrices,
    fit_ways,
    spammer_score,
)
from crowdqc_plugin.aggregation.tallies import TIE, means, medians, shown, total
from crowdqc_plugin.answers import Answers, Flags, Floats, Gold
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.results import Columns, Consensus

METHODS = ("auto", "dawid-skene", "two-class", "median", "mean")
MOST_LEVELS = 12
"""A scale with more levels is fitted as numbers."""
UNCLEAR = 0.03
"""The share of tasks that have no one right rating. Ratings far apart are a sign of one."""


def fit_ratings(
    answers: Answers, gold: Gold, scale: Floats, tolerance: float, method: str
) -> Consensus:
    """`scale` is sorted, and holds every rating that was given and every gold rating."""
    values = np.array(answers.label.values, float)[answers.label.codes]
    if len(scale) <= MOST_LEVELS:
        fit = _fit_levels(answers, values, gold, scale, tolerance, method)
    elif method in ("dawid-skene", "two-class"):
        raise CrowdqcError(f"{method} takes up to {MOST_LEVELS} levels, and got {len(scale)}.")
    else:
        fit = fit_numbers(answers, gold, tolerance, method)
    scores = mean_intervals(answers.task, values, len(answers.tasks))
    mean, low, high = map(shown, scores)
    return replace(fit, task_details={"mean": mean, "mean_low": low, "mean_high": high})


def _fit_levels(
    answers: Answers, values: Floats, gold: Gold, scale: Floats, tolerance: float, method: str
) -> Consensus:
    task, votes = answers.task, answers.votes()
    accepted = np.ones((len(votes), len(scale)))
    for code, held in gold.items():
        accepted[code] = np.isin(scale, held)
    ratings = Ratings(answers, len(scale), np.searchsorted(scale, values), accepted)
    matrices = method in ("dawid-skene", "two-class")
    model = fit_matrices(ratings, method == "two-class") if matrices else fit_ways(ratings)
    truth = ratings.posterior(model.likelihood, model.prior)
    own = model.likelihood[ratings.uses[2]]

    upto = np.cumsum(truth, axis=1)
    median = (upto < 0.5 - TIE).sum(axis=1)
    labels: Floats = scale[median]
    if method in ("median", "mean"):
        labels = (medians if method == "median" else means)(task, values, len(votes)).round(6)

    def near(numbers: Floats) -> Floats:
        return (np.abs(numbers[:, None] - scale) <= tolerance + TIE).astype(float)

    others = truth[task] / own
    others /= others.sum(axis=1, keepdims=True)
    # The posterior of any one level is the prior times its likelihood, over the evidence.
    level = truth.argmax(axis=1)
    likely = total(task, np.log(own[np.arange(len(task)), level[task]]), len(votes))
    evidence = likely + np.log(model.prior[level] / truth.max(axis=1))
    clear = expit(evidence + votes * np.log(len(scale)) - np.log(UNCLEAR))[:, None]
    chances = clear * truth + (1 - clear) / len(scale)
    return Consensus(
        labels=[plain(x) if n else None for x, n in zip(labels.tolist(), votes, strict=True)],
        confidence=np.where(votes > 0, np.minimum((chances * near(labels)).sum(axis=1), 1), 0),
        tied=_split(answers, values, truth.max(axis=1)),
        credit=np.where(votes[task] > 1, (others * near(values)).sum(axis=1), np.nan),
        classes=[plain(x) for x in scale.tolist()],
        probabilities=chances,
        worker_details=_raters(ratings, others, values, scale),
        warnings=model.warnings,
    )


def _split(answers: Answers, values: Floats, top: Floats) -> Flags:
    """Tasks whose votes fall in two equal halves, between which the model hardly chooses."""
    task, votes = answers.task, answers.votes()
    middle = medians(task, values, len(votes))
    split: Flags = (
        (votes > 1) & (total(task, values == middle[task], len(votes)) == 0) & (top < 0.6)
    )
    return split


def _raters(ratings: Ratings, others: Floats, values: Floats, scale: Floats) -> Columns:
    """Each person's bias and spammer score, against gold and the other answers."""
    answers, levels, people = ratings.answers, ratings.levels, len(ratings.answers.workers)
    accepted = ratings.gold[answers.task]
    rows = (answers.votes()[answers.task] > 1) | (accepted.min(axis=1) == 0)
    truth = ((others + 1e-300) * accepted)[rows]
    truth /= truth.sum(axis=1, keepdims=True)
    worker, cell = answers.worker[rows], (answers.worker * levels + ratings.level)[rows]
    # The truth counts as high above the cut that best halves the tasks.
    cut = np.abs(np.cumsum(truth.sum(axis=0))[:-1] - len(truth) / 2).argmin() + 1
    high = truth[:, cut:].sum(axis=1)
    counts = [total(cell, side, people * levels).reshape(-1, levels) for side in (1 - high, high)]
    score = spammer_score(*((c + 0.5) / (c + 0.5).sum(axis=1, keepdims=True) for c in counts))
    bias = means(worker, values[rows] - truth @ scale, people)
    return {"bias": shown(bias), "spammer_score": shown(np.where(np.isnan(bias), np.nan, score))}
