"""The scale of a set of numbers, and how near two of them must be to match."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdqc_plugin.answers import Floats

RELATIVE = 0.1
"""The share of the truth by which an answer may be off, when no distance is set."""
FEWEST_FOR_A_SCALE = 5


def allowance(truth: Floats, tolerance: float | None) -> Floats:
    """How far off an answer may be, with a little slack for binary fractions."""
    size = np.abs(truth)
    slack: Floats = (RELATIVE * size if tolerance is None else tolerance) + 1e-12 * size
    return slack


def spans_magnitudes(distinct: Floats) -> bool:
    """Whether the numbers are like prices or populations, whose errors grow with their size."""
    if len(distinct) < 2 * FEWEST_FOR_A_SCALE:
        return False
    low, middle, high = np.quantile(distinct, [0.25, 0.5, 0.75])
    return bool(0 < 4 * low < high and high - middle > 2 * (middle - low))


def default_tolerance(distinct: Floats) -> float | None:
    """A fifth of the interquartile range, which a guess meets about one time in five."""
    if len(distinct) < FEWEST_FOR_A_SCALE or spans_magnitudes(distinct):
        return None
    low, high = np.quantile(distinct, [0.25, 0.75])
    return float(f"{(high - low) / 5:.3g}")


@dataclass(frozen=True)
class Scale:
    """A map on which the data spreads about 1 around 0, and errors are of one size."""

    middle: float = 0
    width: float = 1
    knee: float | None = None
    """If set, the map is logarithmic for numbers larger than this."""

    @classmethod
    def of(cls, distinct: Floats) -> Self:
        if not len(distinct):
            return cls()
        knee = float(np.quantile(distinct, 0.25)) / 100 if spans_magnitudes(distinct) else None
        low, middle, high = np.quantile(cls(knee=knee).forth(distinct), [0.25, 0.5, 0.75])
        # The quartiles of a handful of numbers are at the mercy of one wild value.
        few = len(distinct) < FEWEST_FOR_A_SCALE
        return cls(middle, (abs(middle) if few else 0) or high - low or 1, knee)

    def forth(self, values: Floats) -> Floats:
        bent = values if self.knee is None else np.arcsinh(values / self.knee)
        return np.clip((bent - self.middle) / self.width, -1e60, 1e60)

    def back(self, values: Floats) -> Floats:
        bent = values * self.width + self.middle
        return bent if self.knee is None else np.sinh(bent) * self.knee
