"""Operations on many small groups at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdqc_plugin.answers import Floats, Ints

BLOCK = 50_000


def blocks(sizes: Ints) -> list[Ints]:
    """Stretches of rows whose sizes add up to about `BLOCK`, to bound the memory in use."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // BLOCK)) + 1
    return np.split(np.arange(len(sizes)), cuts)


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """For every member of the ranges laid end to end: which range it is in, and its value."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - (np.cumsum(lengths) - lengths))[owner]


def sums(group: Ints, values: NDArray[Any], count: int) -> Floats:
    """The total of `values` in each group, for each column if it has columns."""
    if values.ndim == 1:
        return np.bincount(group, values, count).astype(float)
    return np.stack([sums(group, column, count) for column in values.T], axis=1)


def means(group: Ints, values: NDArray[Any], weight: Floats, count: int) -> Floats:
    total = np.maximum(sums(group, weight, count), 1e-300)
    return sums(group, values * (weight / total[group])[:, None], count)


def firsts(group: Ints, count: int) -> Ints:
    """The first row of each group; the number of rows for a group with none."""
    first = np.full(count, len(group))
    np.minimum.at(first, group, np.arange(len(group)))
    return first


def keyed(group: Ints, position: NDArray[Any]) -> NDArray[np.complex128]:
    """Keys that sort and search by group and then position, as complex numbers do."""
    keys = np.empty(len(group), np.complex128)
    keys.real, keys.imag = group, position
    return keys


def lists(group: Ints, entries: list[Any], count: int) -> list[list[Any]]:
    grouped: list[list[Any]] = [[] for _ in range(count)]
    for code, entry in zip(group.tolist(), entries, strict=True):
        grouped[code].append(entry)
    return grouped
