"""Pick the best of several authors' outputs from grades or comparisons.

Whichever method picks, the default model says how likely the pick is to be right, so that
confidence means the same for all of them.
"""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import log_ndtr

from crowdqc_plugin.aggregation.groups import leaders, reported
from crowdqc_plugin.aggregation.reviews.comparing import Duels, fit_comparing
from crowdqc_plugin.aggregation.reviews.grading import Grading, fit_grading
from crowdqc_plugin.aggregation.reviews.outputs import Authors, Outputs, Posterior, Scores
from crowdqc_plugin.aggregation.reviews.published import (
    mean_grade,
    pairwise_hits,
    two_stage,
    win_count,
)
from crowdqc_plugin.aggregation.reviews.routing import Contest, review_values
from crowdqc_plugin.answers import Answers, Floats, Gold, Ints
from crowdqc_plugin.results import Consensus

__all__ = ["COMPARISON_METHODS", "GRADE_METHODS", "fit_comparisons", "fit_grades", "review_values"]

GRADE_METHODS = {"two-stage": two_stage, "mean": mean_grade}
COMPARISON_METHODS = {"hits": pairwise_hits, "wins": win_count}


def fit_grades(
    answers: Answers, gold: Gold, written: Authors, method: str, tolerance: float
) -> Consensus:
    outputs, named = Outputs.of(answers, ["author"], gold, written)
    grade = np.array([value["label"] for value in answers.label.values], float)
    reviews = Grading(answers.worker, len(answers.workers), named[0], grade[answers.label.codes])
    posterior = fit_grading(outputs, reviews, tolerance)
    by_default = method == "auto" or not len(answers)
    scores = posterior.scores if by_default else GRADE_METHODS[method](outputs, reviews)
    contest = Contest(answers.tasks, outputs, posterior, in_pairs=False, settled=list(gold))
    return _consensus(answers, contest, scores, named, [])


def fit_comparisons(answers: Answers, gold: Gold, written: Authors, method: str) -> Consensus:
    outputs, (left, right, winner) = Outputs.of(answers, ["left", "right", "label"], gold, written)
    duels = Duels(
        answers.worker, len(answers.workers), winner, left + right - winner, winner == left
    )
    posterior = fit_comparing(outputs, duels)
    by_default = method == "auto" or not len(answers)
    scores = posterior.scores if by_default else COMPARISON_METHODS[method](outputs, duels)
    contest = Contest(answers.tasks, outputs, posterior, in_pairs=True, settled=list(gold))
    return _consensus(answers, contest, scores, np.stack([left, right]), _split(outputs, duels))


def _consensus(
    answers: Answers, contest: Contest, scores: Scores, reviewed: Ints, warnings: list[str]
) -> Consensus:
    outputs, voted = contest.outputs, answers.votes() > 0
    best, tied = leaders(outputs.task, scores.quality, outputs.tasks)
    picked = iter(outputs.authors_of(best[voted]))
    reviews = np.bincount(reviewed.ravel(), minlength=len(outputs))
    active = np.bincount(answers.worker, minlength=len(answers.workers)) > 0
    if active.sum() == 1:
        warnings.append("There is only one reviewer, so their bias and reliability are unknown.")
    if unreviewed := int((reviews == 0).sum()):
        warnings.append(f"Outputs with no review, judged by their author alone: {unreviewed:,}.")
    tables = {
        "outputs": {
            "task": [answers.tasks[code] for code in outputs.task.tolist()],
            "author": outputs.authors_of(np.arange(len(outputs))),
            "quality": reported(scores.quality),
            "reviews": reviews.tolist(),
        },
        "authors": {
            "author": outputs.authors,
            "ability": reported(scores.ability, outputs.by_author(reviews * 1.0) > 0),
            "outputs": outputs.by_author().astype(int).tolist(),
            "wins": np.bincount(outputs.author[best[voted]], None, len(outputs.authors)).tolist(),
        },
    }
    return Consensus(
        labels=[next(picked) if has_votes else None for has_votes in voted.tolist()],
        confidence=_chance_best(outputs, contest.posterior, best) * voted,
        tied=tied & voted,
        credit=contest.posterior.credit if active.sum() > 1 else np.full(len(answers), np.nan),
        worker_details={
            name: reported(values, active & (active.sum() > 1))
            for name, values in scores.reviewers.items()
        },
        tables=tables,
        warnings=[*warnings, *scores.warnings],
        state=contest,
    )


def _chance_best(outputs: Outputs, posterior: Posterior, pick: Ints) -> Floats:
    """That no other output is better than each task's pick, by quadrature over its quality."""
    mean, deviation = posterior.scores.quality, np.sqrt(posterior.variance)
    rival = np.flatnonzero(pick[outputs.task] != np.arange(len(outputs)))
    task = outputs.task[rival]
    gap = (mean[pick[task]] - mean[rival]) / deviation[rival]
    slope = deviation[pick[task]] / deviation[rival]
    nodes, weights = hermegauss(24)
    below = [np.bincount(task, log_ndtr(gap + node * slope), outputs.tasks) for node in nodes]
    chance: Floats = np.minimum(weights @ np.exp(below) / weights.sum(), 1)
    return chance


def _split(outputs: Outputs, duels: Duels) -> list[str]:
    """A warning if some task's compared outputs fall into groups that never met."""
    size = len(outputs)
    met = coo_array((np.ones(len(duels.winner)), (duels.winner, duels.loser)), shape=(size, size))
    group = connected_components(met, directed=False)[1]
    one_of_each = duels.winner[np.unique(group[duels.winner], return_index=True)[1]]
    split = int((np.bincount(outputs.task[one_of_each]) > 1).sum())
    message = (
        f"Tasks whose comparison graph is disconnected: {split:,}. No review links their groups "
        "of outputs, so compare the groups' leaders to settle the winner."
    )
    return [message] if split else []
