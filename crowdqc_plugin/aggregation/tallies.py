"""Sums, picks and rates over groups of rows, in time linear in the rows."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np
from scipy.special import ndtr

from crowdqc_plugin.answers import Answers, Flags, Floats, Gold, Ints

Key = TypeVar("Key", bound=Hashable)

TIE = 1e-9
"""Closer than this is equal, so that the order of a sum cannot pick a winner."""
SHARED = 0.1
"""The share of an error's variance that all voters have in common, and no number averages out."""
MOST_SAY = 2.5
"""The most that one answer adds to the log odds that its camp, and not a rival one, is right."""


def total(group: Ints, values: Any, size: int) -> Floats:
    """The sum of `values` in each group; with None, the count."""
    return np.bincount(group, values, size).astype(float, copy=False)


def highest(group: Ints, values: Floats, size: int) -> Floats:
    top = np.full(size, -np.inf)
    np.maximum.at(top, group, values)
    return top


def pair_up(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct pairs of two codes, sorted, as two columns; then each row's pair."""
    width = int(second.max(initial=0)) + 1
    keys, pair = np.unique(first.astype(np.int64) * width + second, return_inverse=True)
    return keys // width, keys % width, pair


def shrunk(hits: Floats, trials: Floats, usual: float, weight: float) -> Floats:
    """Each person's rate, drawn toward the crowd's, which is itself drawn toward `usual`."""
    crowd = (hits.sum() + weight * usual) / (trials.sum() + weight)
    rates: Floats = (hits + weight * crowd) / (trials + weight)
    return rates


def slip_moments(slip: Floats) -> Floats:
    """What adds up over chances of a slip: the log chance of none, the mean and the variance."""
    return np.array([np.log1p(-np.minimum(slip, 1 - 1e-12)), slip, slip * (1 - slip)])


def few_enough(moments: Floats, allowed: Floats) -> Floats:
    """The chance of at most `allowed` slips, from the sums of their `slip_moments`."""
    none, mean, variance = np.exp(moments[0]), moments[1], moments[2]
    most = np.floor(allowed + TIE)
    about = ndtr((most + 0.5 - mean) / np.sqrt(np.maximum(variance, 1e-12)))
    return np.where(most > 0, np.maximum(about, none), none)


def codes_of(names: Iterable[Key], key: Callable[[Key], Any] = repr) -> dict[Key, int]:
    """A code for each distinct name, whatever order they came in."""
    return {name: code for code, name in enumerate(sorted(set(names), key=key))}


def on_gold(answers: Answers, gold: Gold) -> Flags:
    """Which rows answer a gold task."""
    return np.isin(answers.task, list(gold))


def by_worker(answers: Answers, values: Floats) -> list[float | None]:
    """A column of `worker_details`: blank for those who gave no answer."""
    return shown(np.where(total(answers.worker, None, len(values)) > 0, values, np.nan))


def shown(values: Floats, digits: int = 4) -> list[float | None]:
    """Numbers as plain JSON, in which NaN is blank."""
    return [None if value != value else value + 0.0 for value in values.round(digits).tolist()]


def quantiles(group: Ints, values: Floats, size: int, share: float) -> Floats:
    """Linearly interpolated; NaN for an empty group."""
    counts = np.bincount(group, minlength=size)
    ordered = np.append(values[np.lexsort((values, group))], np.nan)
    part, whole = np.modf(share * np.maximum(counts - 1, 0))
    below = np.cumsum(counts) - counts + whole.astype(np.intp)
    between = ordered[below] + part * (ordered[below + (part > 0)] - ordered[below])
    return np.where(counts > 0, between, np.nan)


def medians(group: Ints, values: Floats, size: int) -> Floats:
    return quantiles(group, values, size, 0.5)


def means(group: Ints, values: Floats, size: int) -> Floats:
    """NaN for an empty group."""
    counts = total(group, None, size)
    mean: Floats = total(group, values, size) / np.where(counts > 0, counts, np.nan)
    return mean
