"""Methods for single-choice questions."""

from collections.abc import Callable, Sequence

import numpy as np

from crowdqc_plugin.aggregation.choices.auto import auto
from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.choices.consensus import consensus
from crowdqc_plugin.aggregation.choices.voting import majority
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.results import Consensus

_NAMED: dict[str, Callable[[Ballots], Estimate]] = {"majority": majority}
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
    ballots = Ballots.of(answers, gold, known)
    if not len(ballots):
        return consensus(ballots, Estimate(np.zeros(len(ballots.cells)), credit=np.zeros(0)))
    if method == "auto":
        return consensus(ballots, auto(ballots, start.state if start else None))
    return consensus(ballots, _NAMED[method](ballots))
