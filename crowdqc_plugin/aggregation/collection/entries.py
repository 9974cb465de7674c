"""Which entries of several lists mean the same thing. An entry is a name, or a place."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist
from scipy.cluster.hierarchy import linkage
from scipy.spatial import distance

from crowdqc_plugin.aggregation.text.words import plain
from crowdqc_plugin.answers import Floats, Ints

Entry: TypeAlias = str | dict[str, Any]
"""A place has "lat" and "lon" in degrees, and may have a "name"."""

_EARTH_METRES = 6_371_000
_LETTERS_PER_SLIP = 7
_APART = 1e6


def name_of(entry: Entry) -> str:
    return entry if isinstance(entry, str) else str(entry.get("name", ""))


def order_of(entry: Entry) -> tuple[str, float, float]:
    return (
        (entry, -91, 0) if isinstance(entry, str) else (name_of(entry), entry["lat"], entry["lon"])
    )


def gaps(entries: Sequence[Entry], radius: float) -> Floats:
    """Between every two entries, in a unit such that up to 1 is the same thing.

    Two places are compared by position, and anything else by name.
    """
    places = [at for at, entry in enumerate(entries) if isinstance(entry, dict)]
    if len(places) == len(entries):
        return _metres(entries) / radius
    gap = _name_gaps([name_of(entry) for entry in entries])
    if places:
        gap[np.ix_(places, places)] = _metres([entries[at] for at in places]) / radius
    return gap


def merge(entries: Sequence[Entry], owner: Ints, radius: float) -> tuple[list[int], list[Entry]]:
    """Each entry's cluster, and each cluster's medoid.

    Complete linkage, which never joins two entries of one owner (Kajimura et al. 2015).
    """
    if len(entries) < 2:
        return [0] * len(entries), list(entries)
    gap = gaps(entries, radius)
    gap[owner[:, None] == owner] = _APART
    steps = linkage(distance.squareform(gap, checks=False), "complete")
    members = {at: [at] for at in range(len(entries))}
    for joined, (a, b) in enumerate(steps[steps[:, 2] <= 1, :2].astype(int).tolist(), len(entries)):
        members[joined] = members.pop(a) + members.pop(b)
    groups = sorted(map(sorted, members.values()))
    cluster = np.empty(len(entries), np.intp)
    for code, group in enumerate(groups):
        cluster[group] = code
    np.fill_diagonal(gap, 0)
    cost = np.where(cluster[:, None] == cluster, gap, 0).sum(axis=1).round(6).tolist()
    return cluster.tolist(), [_medoid([(cost[at], entries[at]) for at in g]) for g in groups]


def _medoid(members: Sequence[tuple[float, Entry]]) -> Entry:
    """A place tells more than a name, and of equally central spellings the commonest wins."""
    spelling = Counter(name_of(entry) for _, entry in members)
    return min(members, key=lambda m: (isinstance(m[1], str), m[0], -spelling[name_of(m[1])]))[1]


def _metres(places: Sequence[Any]) -> Floats:
    """Along the ground, as by the haversine formula."""
    lat, lon = np.radians([(place["lat"], place["lon"]) for place in places]).T
    points = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    metres: Floats = (
        2 * _EARTH_METRES * np.arcsin(np.minimum(distance.cdist(points, points) / 2, 1))
    )
    return metres


def _name_gaps(names: Sequence[str]) -> Floats:
    """Names with different numbers in them are different, however alike."""
    keys, numbers = zip(*map(_key, names), strict=True)
    gap = cdist(keys, keys, scorer=OSA.normalized_distance).round(6) * (_LETTERS_PER_SLIP - 1e-3)
    number, named = np.array(numbers), np.array(list(map(bool, keys)))
    return np.where((number[:, None] == number) & named & named[:, None], gap, _APART).astype(float)


@lru_cache(maxsize=1 << 16)
def _key(name: str) -> tuple[str, str]:
    key = plain(name)
    return key.replace(" ", "").replace("'", ""), "".join(filter(str.isdigit, key))
