"""Small statistics that several analyses share. An undefined result is None, or NaN in arrays."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtr

from crowdqc_plugin.aggregation import tallies
from crowdqc_plugin.answers import Floats, Ints


@dataclass(frozen=True)
class Finding:
    """A test statistic or a correlation, with its two-sided p-value."""

    value: float
    p: float


@dataclass(frozen=True)
class Measured:
    accuracy: float
    low: float
    high: float


def measured_accuracy(right: int, checked: int, level: float = 0.95) -> Measured | None:
    """Accuracy on a random audit, with the exact interval of Clopper and Pearson (1934)."""
    if not checked:
        return None
    wrong, tail = checked - right, (1 - level) / 2
    low = betaincinv(right, wrong + 1, tail) if right else 0
    high = betaincinv(right + 1, wrong, 1 - tail) if wrong else 1
    return Measured(right / checked, float(low), float(high))


def two_sided(t: float, freedom: float) -> float:
    return float(2 * stdtr(freedom, -abs(t)))


def welch(first: Floats, second: Floats) -> Finding | None:
    """The t-test of Welch (1947) for two means with unlike variances."""
    if min(len(first), len(second)) < 2:
        return None
    a, b = (float(sample.var(ddof=1)) / len(sample) for sample in (first, second))
    if not (varies(first) or varies(second)):
        return None
    t = float(first.mean() - second.mean()) / (a + b) ** 0.5
    return Finding(
        t, two_sided(t, (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1)))
    )


def varies(values: Floats) -> bool:
    """Whether values differ by more than rounding."""
    return len(values) > 1 and bool(np.ptp(values) > 1e-12 * np.abs(values).max())


def pearson(x: Floats, y: Floats) -> Finding | None:
    if len(x) < 3 or not (varies(x) and varies(y)):
        return None
    r = float(np.corrcoef(x, y)[0, 1])
    return Finding(r, two_sided(r * ((len(x) - 2) / max(1 - r * r, 1e-300)) ** 0.5, len(x) - 2))


def spearman(x: Floats, y: Floats) -> Finding | None:
    return pearson(ranks(x.round(12)), ranks(y.round(12)))


def ranks(values: Floats) -> Floats:
    """From 1, with equal values sharing their average rank."""
    _, code, counts = np.unique(values, return_inverse=True, return_counts=True)
    middle: Floats = np.cumsum(counts) - (counts - 1) / 2
    return middle[code]


def ratio(top: Floats | Ints, bottom: Floats | Ints | float) -> Floats:
    """`top / bottom`, and NaN where the bottom is 0."""
    result: Floats = top / np.where(bottom == 0, np.nan, bottom)
    return result


def means(group: Ints, values: Floats, size: int) -> Floats:
    """The mean of each group's values that are not NaN."""
    known = ~np.isnan(values)
    return tallies.means(group[known], values[known], size)


def medians(group: Ints, values: Floats, size: int) -> Floats:
    """The median of each group's values that are not NaN."""
    known = ~np.isnan(values)
    return tallies.medians(group[known], values[known], size)
