"""For a yes/no question: which share of yes votes should mean yes, judged on gold."""

from dataclasses import dataclass

import numpy as np

from crowdqc_plugin.answers import Answers, Flags, Floats, Ints, Label
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.insights.statistics import ratio

AIMS = ("accuracy", "cost", "miss_rate")
FOLDS = 10


@dataclass(frozen=True)
class Goal:
    aim: str = "accuracy"
    miss_cost: float = 1
    false_alarm_cost: float = 1
    miss_rate: float = 0.05
    """The most that the aim `miss_rate` allows."""
    yes: Label | None = None
    """The class to find. None picks one that reads as yes, or else the rarer."""

    def __post_init__(self) -> None:
        if self.aim not in AIMS:
            raise CrowdqcError(f"Unknown aim {self.aim!r}. Use one of {', '.join(AIMS)}.")
        if not (0 < self.miss_cost < np.inf and 0 < self.false_alarm_cost < np.inf):
            raise CrowdqcError("The cost of a miss and of a false alarm must be above 0.")
        if not 0 <= self.miss_rate <= 1:
            raise CrowdqcError(f"The miss rate must be between 0 and 1, not {self.miss_rate}.")


@dataclass(frozen=True)
class Curve:
    """Outcomes of "yes if score >= threshold", for infinity and each score, highest first."""

    thresholds: Floats
    hits: Ints
    false_alarms: Ints

    @property
    def misses(self) -> Ints:
        return self.hits[-1:] - self.hits

    @property
    def rejections(self) -> Ints:
        return self.false_alarms[-1:] - self.false_alarms

    @property
    def accuracy(self) -> Floats:
        return ratio(self.hits + self.rejections, self.hits[-1] + self.false_alarms[-1])

    @property
    def precision(self) -> Floats:
        return ratio(self.hits, self.hits + self.false_alarms)

    @property
    def recall(self) -> Floats:
        return ratio(self.hits, self.hits[-1])

    @property
    def miss_rate(self) -> Floats:
        return ratio(self.misses, self.hits[-1])

    @property
    def false_alarm_rate(self) -> Floats:
        return ratio(self.false_alarms, self.false_alarms[-1])

    @property
    def roc_area(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarm_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])

    def best(self, goal: Goal) -> int:
        """The place of the threshold that meets the goal. Among equals, the nearest to 0.5."""
        if goal.aim == "miss_rate":
            return int(np.argmax(self.misses <= goal.miss_rate * self.hits[-1] + 1e-9))
        weight = goal.miss_cost / goal.false_alarm_cost if goal.aim == "cost" else 1
        cost = weight * self.misses + self.false_alarms
        return int(np.lexsort((np.abs(self.thresholds - 0.5).round(9), cost.round(9)))[0])


@dataclass(frozen=True)
class Calibration:
    curve: Curve
    place: int
    """Of the chosen threshold on the curve."""
    accuracy: float
    miss_rate: float
    """Both cross-validated: each gold task is judged by a threshold chosen without it."""

    @property
    def threshold(self) -> float:
        return float(self.curve.thresholds[self.place])

    def apply(self, scores: Floats) -> Flags:
        """Which tasks are a yes. A task with no score is not."""
        return scores >= self.threshold


def yes_share(answers: Answers, yes: Label, weight: Floats | None = None) -> Floats:
    """For each task, the share of its votes' weight that says yes; NaN with no votes."""
    weight = np.ones(len(answers)) if weight is None else weight
    says_yes = np.array([value == yes for value in answers.label.values], bool)[answers.label.codes]
    sums = (np.bincount(answers.task, w, len(answers.tasks)) for w in (weight * says_yes, weight))
    return ratio(*sums).round(9)


def threshold_curve(scores: Floats, truth: Flags) -> Curve:
    levels, level = np.unique(-scores, return_inverse=True)
    hits, false_alarms = (
        np.cumsum(np.bincount(level[side] + 1, minlength=len(levels) + 1))
        for side in (truth, ~truth)
    )
    return Curve(np.append(np.inf, -levels), hits, false_alarms)


def calibrate(scores: Floats, truth: Flags, goal: Goal) -> Calibration:
    """Choose a threshold on the gold tasks' scores, and cross-validate it in ten folds."""
    if truth.all() or not truth.any():
        raise CrowdqcError("Choosing a threshold needs answered gold tasks of both classes.")
    order = np.lexsort((scores, truth))
    scores, truth = scores[order], truth[order]
    shuffled = np.lexsort((np.random.default_rng(0).random(len(scores)), truth))
    said = np.zeros(len(scores), bool)
    for fold in range(FOLDS):
        held = shuffled[fold::FOLDS]
        rest = threshold_curve(np.delete(scores, held), np.delete(truth, held))
        said[held] = scores[held] >= rest.thresholds[rest.best(goal)]
    curve = threshold_curve(scores, truth)
    return Calibration(
        curve, curve.best(goal), float((said == truth).mean()), float((~said[truth]).mean())
    )
