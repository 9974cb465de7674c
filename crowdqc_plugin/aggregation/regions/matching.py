"""Decide which people's marks are of the same thing, on all tasks at once."""

from dataclasses import dataclass, replace

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import blocks, firsts, keyed, ranges
from crowdqc_plugin.aggregation.regions.shapes import Simple
from crowdqc_plugin.answers import Floats, Ints

PASSES = 2
OTHER_CLASS = 0.3
"""The share of the reach that a different class uses up."""


@dataclass(frozen=True)
class Placed:
    """Shapes with the place that each is on and its class."""

    shapes: Simple
    place: Ints
    name: Ints

    def take(self, rows: Ints) -> "Placed":
        return Placed(self.shapes.take(rows), self.place[rows], self.name[rows])


def near_pairs(marks: Placed, others: Placed, reach: float) -> tuple[Ints, Ints, Floats]:
    """Each pair of a mark and another on its place within `reach`, and their distance."""
    keys = keyed(others.place, others.shapes.values[:, 0])
    order = np.argsort(keys, kind="stable")
    at, window = marks.shapes.values[:, 0], marks.shapes.window(reach)
    low = np.searchsorted(keys[order], keyed(marks.place, at - window), "left")
    high = np.searchsorted(keys[order], keyed(marks.place, at + window), "right")
    found = []
    for rows in blocks(high - low):
        pair, other = ranges(low[rows], high[rows] - low[rows])
        distance = marks.shapes.distance(rows[pair], others.shapes, order[other])
        near = distance <= reach
        found.append((rows[pair[near]], order[other[near]], distance[near]))
    mark, other, distance = map(np.concatenate, zip(*found, strict=True))
    return mark, other, distance


def assign(marks: Placed, answer: Ints, things: Placed, support: Ints, reach: float) -> Ints:
    """The thing that each mark is of, or -1. One answer's marks are all of different things.

    The best pairs are taken first, and a thing with more `support` is preferred.
    """
    mark, thing, distance = near_pairs(marks, things, reach)
    distance = distance / reach + OTHER_CLASS * (marks.name[mark] != things.name[thing])
    cost = distance**2 - np.log(support[thing])
    order = np.argsort(cost.round(9), kind="stable")
    order = order[distance[order] <= 1]
    mark, thing = mark[order], thing[order]
    seats, seat = np.unique(answer[mark] * len(support) + thing, return_inverse=True)
    chosen, taken = np.full(len(answer), -1), np.zeros(len(seats), bool)
    while len(mark):
        pair = np.arange(len(mark))
        best = (firsts(mark, len(chosen))[mark] == pair) & (firsts(seat, len(taken))[seat] == pair)
        chosen[mark[best]], taken[seat[best]] = thing[best], True
        free = (chosen[mark] < 0) & ~taken[seat]
        mark, thing, seat = mark[free], thing[free], seat[free]
    return chosen


def group_marks(marks: Placed, answer: Ints) -> Ints:
    """A code for the thing that each mark is of. Earlier marks get first go at founding one."""
    reach = marks.shapes.reach if marks.shapes.has_size else _reach_of_points(marks, answer)
    group = _found_groups(marks, answer, np.full(len(answer), -1), reach)
    for _ in range(PASSES):
        support = np.bincount(group)
        centres = marks.shapes.fuse(group, np.ones(len(group)), len(support))
        first = firsts(group, len(support))
        things = Placed(centres, marks.place[first], marks.name[first])
        joined = assign(marks, answer, things, support, reach)
        group = _found_groups(marks, answer, joined, reach)
    return group


def _reach_of_points(marks: Placed, answer: Ints) -> float:
    """From how near each person's points are to the next person's, and to each other.

    Many a point has no twin in the next answer, so the nearest quarter tell how people jitter.
    """
    widest, begins = marks.shapes.reach, np.diff(marks.place, prepend=-1) != 0
    turn = np.cumsum(np.diff(answer, prepend=-1) != 0) + 2 * np.cumsum(begins)
    own = replace(marks, place=turn)
    jitter, spacing = (_nearest(own, replace(marks, place=turn + step)) for step in (1, 0))
    jitter = jitter[np.isfinite(jitter)]
    if not len(jitter):
        return widest
    narrowest = min(widest / 4, np.quantile(spacing.clip(0, widest), 0.1) / 2)
    return float(np.clip(4 * np.quantile(jitter, 0.25), narrowest, widest))


def _nearest(marks: Placed, others: Placed) -> Floats:
    """Exact copies, as of a prediction, do not count."""
    mark, _, distance = near_pairs(marks, others, marks.shapes.reach)
    nearest = np.full(len(marks.place), np.inf)
    np.minimum.at(nearest, mark[distance > 0], distance[distance > 0])
    return nearest


def _found_groups(marks: Placed, answer: Ints, group: Ints, reach: float) -> Ints:
    """On each place, the first answer with ungrouped marks founds groups, until none is left."""
    group, count = group.copy(), group.max(initial=-1) + 1
    left = np.flatnonzero(group < 0)
    while len(left):
        begins = np.diff(marks.place[left], prepend=-1) != 0
        founds = answer[left] == answer[left[begins]][np.cumsum(begins) - 1]
        founders, left = left[founds], left[~founds]
        group[founders] = count + np.arange(len(founders))
        equal = np.ones(len(founders), int)
        joined = assign(marks.take(left), answer[left], marks.take(founders), equal, reach)
        group[left[joined >= 0]] = count + joined[joined >= 0]
        left, count = left[joined < 0], count + len(founders)
    return np.unique(group, return_inverse=True)[1]
