"""Methods for single-choice questions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from crowdqc_plugin.aggregation.choices.auto import auto
from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.choices.confidence_reports import confidence_reports
from crowdqc_plugin.aggregation.choices.consensus import consensus, uphold_lone_votes
from crowdqc_plugin.aggregation.choices.dawid_skene import dawid_skene, one_coin, spammer_ranking
from crowdqc_plugin.aggregation.choices.glad import glad
from crowdqc_plugin.aggregation.choices.hyper import hyper_questions
from crowdqc_plugin.aggregation.choices.open_set import open_set
from crowdqc_plugin.aggregation.choices.voting import gold_weighted, iterative_trust, majority
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.results import Consensus

_NAMED: dict[str, Callable[[Ballots], Estimate]] = {
    "majority": majority,
    "iterative-trust": iterative_trust,
    "gold-weighted": gold_weighted,
    "dawid-skene": dawid_skene,
    "one-coin": one_coin,
    "glad": glad,
    "hyper-mv": partial(hyper_questions, base=majority),
    "hyper-glad": partial(hyper_questions, base=glad),
    "confidence-reports": confidence_reports,
    "open-set": open_set,
    "spammer-score": spammer_ranking,
}
METHODS = ("auto", *_NAMED)


def fit_choices(
    answers: Answers,
    gold: Gold,
    known: Sequence[Label] = (),
    method: str = "auto",
    start: Consensus | None = None,
) -> Consensus:
    """Fit one of `METHODS`. The classes are those `known` and those in the answers and the gold."""
    if method not in METHODS:
        raise CrowdqcError(f"Unknown method {method!r}. Use one of {', '.join(METHODS)}.")
    ballots = replace(Ballots.of(answers, gold, known), open_set=method == "open-set")
    if not len(ballots):
        return consensus(ballots, Estimate(np.zeros(len(ballots.cells)), credit=np.zeros(0)))
    if method == "auto":
        return consensus(ballots, auto(ballots, start.state if start else None))
    return consensus(ballots, uphold_lone_votes(ballots, _NAMED[method](ballots)))
