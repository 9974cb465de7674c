"""Compare one list of marks with another."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from crowdqc_plugin.aggregation.regions.matching import Placed, near_pairs
from crowdqc_plugin.aggregation.regions.shapes import Shapes
from crowdqc_plugin.answers import Ints

ROUGHLY = 0.95
"""Shapes whose sketches are farther apart than this are not worth comparing."""


def count_matches(
    shapes: Shapes,
    sort: Ints,
    given: int,
    tolerance: float,
    agree: Callable[[int, int], Any] | None,
) -> int:
    """How many of the first `given` shapes can each be paired with one of the rest.

    A pair is of one `sort`, within `tolerance`, and passes `agree`.
    """
    sketch, rows, limit = shapes.sketch(), np.arange(len(sort)), tolerance + 1e-6
    placed = Placed(sketch, sort, sort)
    reach = limit if sketch is shapes else max(limit, ROUGHLY)
    left, right, _ = near_pairs(placed.take(rows[:given]), placed.take(rows[given:]), reach)
    right += given
    if sketch is not shapes:
        close = shapes.distance(left, shapes, right) <= limit
        left, right = left[close], right[close]
    pairs: Sequence[tuple[int, int]] = list(zip(left.tolist(), right.tolist(), strict=True))
    if agree:
        pairs = [pair for pair in pairs if agree(*pair)]
    if len({row for pair in pairs for row in pair}) == 2 * len(pairs):
        return len(pairs)
    graph = csr_array((np.ones(len(pairs)), tuple(np.array(pairs, np.int32).T)))
    return int((maximum_bipartite_matching(graph) >= 0).sum())
