"""Trust: estimated accuracy with an interval, from gold and from agreement."""

from dataclasses import dataclass

import numpy as np

from crowdqc_plugin.answers import Flags, Floats

FEWEST_TO_PROVE = 5


@dataclass(frozen=True)
class Evidence:
    """Tallies for each worker. They add up across questions and across batches of answers."""

    gold_passed: Floats
    gold_seen: Floats
    credit: Floats
    """The expected number of right answers among those `compared` with others'."""
    compared: Floats

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            self.gold_passed + other.gold_passed,
            self.gold_seen + other.gold_seen,
            self.credit + other.credit,
            self.compared + other.compared,
        )


@dataclass(frozen=True)
class Trust:
    """For each worker. Show the numbers only where `proven`."""

    mean: Floats
    low: Floats
    high: Floats
    proven: Flags
    at_risk: Flags
    """Clearly below the crowd."""


def estimate_trust(evidence: Evidence) -> Trust:
    """A 90% Wilson interval, in which a compared answer weighs half a gold answer."""
    seen = evidence.gold_seen + evidence.compared / 2
    right = evidence.gold_passed + evidence.credit / 2
    z2 = 1.645**2
    mean = (right + z2 / 2) / (seen + z2)
    spread = np.sqrt(z2 * (right * (seen - right) / np.maximum(seen, 1e-9) + z2 / 4)) / (seen + z2)
    proven = seen >= FEWEST_TO_PROVE
    typical = np.median(mean[proven]) if proven.any() else 0
    return Trust(
        mean, mean - spread, mean + spread, proven, proven & (mean + spread < typical - 0.1)
    )


def standing(proven: bool, at_risk: bool, paused: bool = False) -> str:
    if paused:
        return "paused"
    if at_risk:
        return "at_risk"
    return "trusted" if proven else "unproven"
