"""Trust: estimated accuracy with an interval, from gold and from agreement."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdqc_plugin.answers import Flags, Floats, Ints

FEWEST_TO_PROVE = 5
"""In gold answers, or their worth in compared answers."""
_COMPARED_WORTH = 0.7
"""Colleagues are a less sure yardstick than gold."""
_MOST_FROM_AGREEMENT = 200
"""A crowd shares some of its mistakes, and no amount of agreement can show those."""
_CROWD_WORTH = 3
_Z = 1.645
_CLEARLY_BELOW = 0.05


@dataclass(frozen=True)
class Evidence:
    """Tallies for each worker. They add up across questions and across batches of answers."""

    gold_passed: Floats
    gold_seen: Floats
    credit: Floats
    """The expected number of right answers among those `compared` with others'."""
    compared: Floats
    weighed: Floats | None = None
    """From `weigh_agreement`, where it applies."""
    floor: float = 0
    """The kind's `trust_floor`."""

    @property
    def agreement(self) -> Floats:
        """Two rows: the right answers, and all answers, that the compared ones are worth."""
        return np.array([self.credit, self.compared]) if self.weighed is None else self.weighed

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            self.gold_passed + other.gold_passed,
            self.gold_seen + other.gold_seen,
            self.credit + other.credit,
            self.compared + other.compared,
            self.agreement + other.agreement,
            min(self.floor, other.floor),
        )


def weigh_agreement(worker: Ints, credit: Floats, classes: int, workers: int) -> Floats:
    """`Evidence.weighed`, from the credit of each compared answer to a question with classes.

    Unsure colleagues give everyone middling credit, so its mean understates accuracy. Let `lean`
    run from -1 for surely wrong to 1 for surely right. At accuracy `a` its mean is `2a - 1` times
    its mean square, so an answer is worth its square.
    """
    lean = 2 * credit / (credit + (1 - credit) / max(1, classes - 1)) - 1
    worth = np.bincount(worker, lean**2, workers)
    return np.array([(worth + np.bincount(worker, lean, workers)) / 2, worth])


@dataclass(frozen=True)
class Trust:
    """For each worker. Show the numbers only where `proven`."""

    mean: Floats
    low: Floats
    high: Floats
    proven: Flags
    at_risk: Flags
    """Clearly below the crowd, or below the floor."""

    def ranks(self, active: Sequence[bool]) -> Floats:
        """The share of the active crowd below each person. Equals share their highest place."""
        crowd = np.sort(self.mean[np.array(active, bool)])
        below = np.searchsorted(crowd, self.mean, "right") - 1
        return np.asarray(below.clip(0) / max(1, len(crowd)))


def estimate_trust(evidence: Evidence) -> Trust:
    """Accuracy drawn toward the crowd's, with a 90% interval (Wilson, 1927).

    The interval rests on the person's own answers alone, so it holds for outliers too.
    """
    agreed, compared = _COMPARED_WORTH * evidence.agreement
    kept = 1 / (1 + compared / _MOST_FROM_AGREEMENT)
    seen = evidence.gold_seen + kept * compared
    right = evidence.gold_passed + kept * agreed.clip(0, compared)
    # Each person counts about once toward the crowd's level, however much they did.
    say = 1 / (seen + _CROWD_WORTH)
    crowd = ((say * right).sum() + 0.75) / ((say * seen).sum() + 1)
    mean = (right + _CROWD_WORTH * crowd) * say
    centre = (right + _Z**2 / 2) / (seen + _Z**2)
    variance = right * (seen - right) / np.maximum(seen, 1e-9)
    spread = _Z * np.sqrt(variance + _Z**2 / 4) / (seen + _Z**2)
    low, high = (centre - spread).clip(0, mean), (centre + spread).clip(mean, 1)
    proven = evidence.gold_seen + compared >= FEWEST_TO_PROVE
    typical = np.median(mean[proven]) if proven.any() else 0
    at_risk = proven & (high < max(typical - _CLEARLY_BELOW, evidence.floor))
    return Trust(mean, low, high, proven, at_risk)


def standing(proven: bool, at_risk: bool, paused: bool = False) -> str:
    if paused:
        return "paused"
    if at_risk:
        return "at_risk"
    return "trusted" if proven else "unproven"
