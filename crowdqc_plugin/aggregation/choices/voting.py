"""Methods that count votes."""

from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate


def majority(ballots: Ballots) -> Estimate:
    """Each class gets its share of the votes."""
    return Estimate(ballots.vote_shares())
