"""Methods that count votes."""

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.choices.cells import TIE, Grid
from crowdqc_plugin.aggregation.choices.matrices import Links, Pairs, rates
from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.answers import Floats


def majority(ballots: Ballots) -> Estimate:
    """Each class gets its share of the votes."""
    return Estimate(ballots.vote_shares())


def iterative_trust(ballots: Ballots, most_rounds: int = 500) -> Estimate:
    """Votes weigh their author's trust, which is the mean share won by that person's answers.

    Organisciak, Efron, Fenlon and Senseney, "Evaluating rater quality and rating difficulty in
    online annotation activities", ASIS&T 2012.
    """
    cells, answered = ballots.cells, np.maximum(ballots.by_worker(), 1)

    def vote(trust: Floats) -> Floats:
        weight = trust[ballots.worker]
        return cells.shares(cells.tally(weight + (ballots.by_task(weight) == 0)[ballots.task]))

    def step(state: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        shares = vote(state[1])
        return shares, ballots.by_worker(ballots.right(shares)) / answered

    first: tuple[Floats, Floats] = (ballots.vote_shares(), np.ones(ballots.workers))
    fit = settle(step, first, lambda state: state[1], most_rounds=most_rounds)
    return Estimate(fit.state[0], {"vote_weight": fit.state[1]}, warnings=fit.warnings)


def gold_weighted(ballots: Ballots) -> Estimate:
    """Naive Bayes on each person's answers to gold. Where gold says nothing, the majority decides.

    Snow, O'Connor, Jurafsky and Ng, "Cheap and fast - but is it good?", EMNLP 2008.
    """
    cells, shares = ballots.cells, ballots.vote_shares()
    truth = np.zeros(len(cells))
    truth[ballots.accepted] = ballots.clamped(shares)[ballots.accepted]
    scores: Floats
    if isinstance(cells, Grid):
        links = Links(ballots)
        scores = links.total(np.log(rates(links.count(truth.reshape(cells.shape)) + 1))).ravel()
    else:
        pairs = Pairs(ballots)
        entry, row = pairs.count(truth)
        scores = pairs.total(np.log((entry + 1) / (row / ballots.width + 1)))
    chances = cells.softmax(scores)
    spread = cells.reduce(np.maximum, scores) - cells.reduce(np.minimum, scores)
    tested = ballots.is_gold[ballots.task].any()
    return Estimate(
        np.where(cells.spread(spread) > TIE, chances, shares),
        warnings=[] if tested else ["Nobody has answered gold, so this is a majority vote."],
    )
