"""Decide which people's marks are of the same thing, on all tasks at once."""

from dataclasses import dataclass

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import firsts, keyed, ranges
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
    mark, other = ranges(low, high - low)
    distance = marks.shapes.distance(mark, others.shapes, order[other])
    near = distance <= reach
    return mark[near], order[other[near]], distance[near]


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
    reach = marks.shapes.reach(np.inf)
    group = _found_groups(marks, answer, np.full(len(answer), -1), reach)
    for _ in range(PASSES):
        support = np.bincount(group)
        centres = marks.shapes.fuse(group, np.ones(len(group)), len(support))
        first = firsts(group, len(support))
        if len(shared := np.flatnonzero(support[group] > 1)):
            spread = np.median(marks.shapes.distance(shared, centres, group[shared]))
            reach = marks.shapes.reach(float(spread))
        things = Placed(centres, marks.place[first], marks.name[first])
        joined = assign(marks, answer, things, support, reach)
        group = _found_groups(marks, answer, joined, reach)
    return group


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
