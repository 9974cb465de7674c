"""Methods for ranked lists. A label lists items, best first."""

from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.rankings.crowd_ordering import fit_crowd_ordering
from crowdqc_plugin.aggregation.rankings.lists import Lists
from crowdqc_plugin.aggregation.rankings.scores import chance_of_match, fit_scores, majority_holds
from crowdqc_plugin.aggregation.tallies import TIE, by_worker, means, shown, total
from crowdqc_plugin.answers import Answers, Gold
from crowdqc_plugin.results import Consensus

METHODS = ("auto", "crowd-ordering", "borda")


def fit_rankings(answers: Answers, gold: Gold, tolerance: float, method: str) -> Consensus:
    """A share `tolerance` of a list's pairs may be the wrong way round."""
    lists, votes = Lists.of(answers, gold), answers.votes()
    fit = fit_scores(lists)
    compared = ~np.isnan(fit.agreement)
    agreement = means(answers.worker[compared], fit.agreement[compared], len(answers.workers))
    score, details, warnings = fit.score, {"agreement": shown(agreement)}, fit.warnings
    if method == "borda":
        score = means(lists.cell, (lists.place + 0.5) / lists.length[lists.row], len(score))
    elif method == "crowd-ordering":
        ordering = fit_crowd_ordering(lists)
        score, warnings = ordering.state[0], ordering.warnings
        details["ability"] = by_worker(answers, ordering.state[1])

    order = lists.order(score)
    ranked = [lists.names[item] for item in lists.item[order].tolist()]
    spans = zip(np.cumsum(lists.sizes).tolist(), lists.sizes.tolist(), strict=True)
    labels: list[Any] = [ranked[end - size : end] or None for end, size in spans]
    confidence = chance_of_match(lists.sizes, fit.score[order], fit.doubt[order], tolerance)
    confidence *= majority_holds(lists, fit, agreement)
    credit = chance_of_match(lists.length, fit.others, fit.others_doubt, tolerance)
    # Items that share a score are a tie only where their order can decide a match.
    level = (np.diff(score[order]) < TIE) & (np.diff(lists.task) == 0)
    ties = total(lists.task[1:], level, len(votes))
    return Consensus(
        labels=labels,
        confidence=np.where(votes > 0, confidence, 0),
        tied=ties > tolerance * lists.sizes * (lists.sizes - 1) / 4,
        credit=np.where(votes[answers.task] > 1, credit, np.nan),
        worker_details=details,
        warnings=warnings,
    )
