"""How `auto` uses the confidence that people report with their answers."""

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.answers import Floats

MOST_WORTH = 0.3
"""In log odds, for one standard deviation of confidence."""


def sureness(ballots: Ballots) -> Floats | None:
    """Each answer's confidence as a standard score, or None if the reports never differ.

    Half of a person's usual level is taken off, since some of it is only their manner.
    """
    if ballots.confidence is None:
        return None
    given = np.isfinite(ballots.confidence)
    reports = ballots.confidence[given]
    if not len(reports) or reports.min() == reports.max():
        return None
    scores = np.where(given, (ballots.confidence - reports.mean()) / reports.std(), 0)
    usual = ballots.by_worker(scores) / (ballots.by_worker(given.astype(float)) + 1)
    return np.where(given, scores - usual[ballots.worker] / 2, 0)


def worth_of_sureness(scores: Floats, right: Floats) -> float:
    """Half the slope of a logistic fit, as the reports have already shaped what seems `right`."""
    accuracy = right.mean()
    slope = (scores * (right - accuracy)).mean() / (accuracy * (1 - accuracy) + 0.01)
    return float(np.clip(slope / 2, 0, MOST_WORTH))
