"""Mean opinion scores, and the filters of Zequeira Jiménez et al. (2018)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from crowdqc_plugin.aggregation.tallies import means, quantiles, total
from crowdqc_plugin.answers import Flags, Floats, Ints

FEWEST_FOR_OUTLIERS = 5
OUTLIERS_TO_DROP_A_PERSON = 3


def mean_intervals(group: Ints, values: Floats, size: int) -> tuple[Floats, Floats, Floats]:
    """Each group's mean and its 95% Student interval, which takes two ratings; else NaN."""
    counts, mean = np.bincount(group, minlength=size), means(group, values, size)
    freedom = np.where(counts > 1, counts - 1, np.nan)
    variance = total(group, (values - mean[group]) ** 2, size) / freedom
    sizes, which = np.unique(freedom, return_inverse=True)
    half = np.asarray(stdtrit(sizes, 0.975))[which] * np.sqrt(variance / (freedom + 1))
    return mean, mean - half, mean + half


@dataclass(frozen=True)
class Outliers:
    """For each rating."""

    outlier: Flags
    extreme: Flags
    flat: Flags
    """An outlier only because its group's interquartile range is 0."""


def find_outliers(group: Ints, values: Floats, size: int, least_range: float = 0) -> Outliers:
    """Ratings beyond 1.5 and 3 interquartile ranges, a range being at least `least_range`."""
    low, high = (quantiles(group, values, size, share)[group] for share in (0.25, 0.75))
    width = np.maximum(high - low, least_range)
    beyond = np.maximum(low - values, values - high)
    enough = total(group, None, size)[group] >= FEWEST_FOR_OUTLIERS
    outlier = enough & (beyond > 1.5 * width)
    return Outliers(outlier, outlier & (beyond >= 3 * width), outlier & (width == 0))


def removals(
    worker: Ints, found: Outliers, failed_traps: Floats, failed_entries: Floats
) -> dict[str, Flags]:
    """The ratings that each filter removes. The failures are counts for each person."""
    trapped = failed_traps[worker] > 0
    strays = total(worker, found.outlier, len(failed_traps))[worker] >= OUTLIERS_TO_DROP_A_PERSON
    return {
        "none": np.zeros(len(worker), bool),
        "F-TQ": trapped | (failed_entries[worker] > 1),
        "F-TQ'": trapped | (failed_entries[worker] > 0),
        "F-OD1": found.extreme,
        "F-OD2": strays,
        "F-TQ-OD": found.extreme | strays | (trapped & found.outlier),
    }


def closeness(scores: Floats, reference: Floats) -> tuple[float, float]:
    """Spearman's rho and the root mean squared error, where both are known; else NaN."""
    both = ~np.isnan(scores + reference)
    if not both.any():
        return np.nan, np.nan
    error = float(np.sqrt(np.mean((scores - reference)[both] ** 2)))
    ours, theirs = _ranks(scores[both]), _ranks(reference[both])
    length = np.sqrt((ours @ ours) * (theirs @ theirs))
    return float(ours @ theirs / length) if length else np.nan, error


def _ranks(values: Floats) -> Floats:
    """Centred on 0, with equal values sharing their mean rank."""
    _, code, counts = np.unique(values.round(9), return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - counts / 2)[code] - len(values) / 2
    return ranks
