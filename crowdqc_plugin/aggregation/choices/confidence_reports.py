"""Oyama, Baba, Sakurai and Kashima, "Accurate integration of crowdsourced labels using workers'
self-reported confidence scores", IJCAI 2013, extended to more than two classes.
"""

from dataclasses import replace

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.choices.cells import Grid
from crowdqc_plugin.aggregation.choices.dawid_skene import (
    class_scores,
    dawid_skene,
    fit_em,
    lessons,
    smoothed_rates,
)
from crowdqc_plugin.aggregation.choices.matrices import Links
from crowdqc_plugin.answers import Floats
from crowdqc_plugin.errors import CrowdqcError


class Reports:
    """The answers, and those among them given with more and with less than average confidence."""

    def __init__(self, ballots: Ballots, confidence: Floats) -> None:
        given = np.isfinite(confidence)
        high = given & (confidence > confidence[given].mean() + 1e-9)
        self.answers = Links(ballots)
        self.high = Links(ballots, high.astype(float))
        self.low = Links(ballots, (given & ~high).astype(float))

    def learn(self, truth: Floats) -> tuple[Floats, Floats]:
        """By truth, answer and worker: the chance of that answer, and of then being confident."""
        high, low = self.high.count(truth), self.low.count(truth)
        return smoothed_rates(self.answers.count(truth)), (high + 1) / (high + low + 2)

    def score(self, confusion: Floats, confident: Floats) -> Floats:
        return (
            self.answers.total(np.log(confusion))
            + self.high.total(np.log(confident))
            + self.low.total(np.log1p(-confident))
        )


def confidence_reports(ballots: Ballots) -> Estimate:
    if ballots.confidence is None or not np.isfinite(ballots.confidence).any():
        fit = dawid_skene(ballots)
        note = "No answer has a confidence, so this is plain Dawid-Skene."
        return replace(fit, warnings=[*fit.warnings, note])
    if not isinstance(ballots.cells, Grid):
        raise CrowdqcError(
            f"{ballots.width} classes are too many for confidence-reports. "
            "Use auto, which also weighs confidence."
        )
    reports = Reports(ballots, ballots.confidence)

    def score(chances: Floats) -> Floats:
        truth = lessons(ballots, chances)
        return (reports.score(*reports.learn(truth)) + class_scores(truth)).ravel()

    return fit_em(ballots, score)
