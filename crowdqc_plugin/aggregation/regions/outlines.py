"""The geometry of polygons."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray

from crowdqc_plugin.aggregation.regions.arrays import firsts, means, ranges
from crowdqc_plugin.aggregation.regions.shapes import Boxes, Shapes, overlap_distance
from crowdqc_plugin.answers import Floats, Ints


@dataclass(frozen=True)
class Outlines(Shapes):
    corners: Floats
    """The x and y of every polygon's corners, one polygon after another."""
    counts: Ints

    @classmethod
    def of(cls, marks: Sequence[dict[str, Any]]) -> Self:
        numbers = chain.from_iterable(point for mark in marks for point in mark["points"])
        counts = np.array([len(mark["points"]) for mark in marks], int)
        return cls(np.fromiter(numbers, float).reshape(-1, 2), counts)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def _rings(self) -> NDArray[Any]:
        if not len(self.counts):
            return np.empty(0, object)
        owner = np.repeat(np.arange(len(self.counts)), self.counts)
        return np.asarray(shapely.linearrings(self.corners, indices=owner))

    @cached_property
    def _areas(self) -> NDArray[Any]:
        """People do draw outlines that cross themselves."""
        areas = np.asarray(shapely.polygons(self._rings)) if len(self.counts) else self._rings
        crossed = ~shapely.is_valid(areas)
        areas[crossed] = shapely.make_valid(areas[crossed], method="structure")
        return areas

    def sketch(self) -> Boxes:
        bounds = shapely.bounds(self._areas)
        centre = shapely.get_coordinates(shapely.centroid(self._areas))
        return Boxes.upright(centre, bounds[:, 2:] - bounds[:, :2])

    def distance(self, rows: Ints, other: Self, other_rows: Ints) -> Floats:
        pair = self._areas[rows], other._areas[other_rows]
        return overlap_distance(shapely.area(shapely.intersection(*pair)), *shapely.area(pair))

    def fuse(self, group: Ints, weight: Floats, count: int) -> Self:
        """The weightiest outline, with each corner moved to the mean of where the others pass.

        Unlike a vote on areas, this leaves few enough corners for a person to edit.
        """
        used = np.flatnonzero(group >= 0)
        by_weight = used[np.argsort(-weight[used], kind="stable")]
        lead = by_weight[firsts(group[by_weight], count)]
        counts = self.counts[lead]
        corners = self.corners[ranges(self._starts[lead], counts)[1]]
        member, corner = ranges((np.cumsum(counts) - counts)[group[used]], counts[group[used]])
        lines = shapely.shortest_line(shapely.points(corners)[corner], self._rings[used[member]])
        passing = shapely.get_coordinates(lines)[1::2]
        return type(self)(means(corner, passing, weight[used[member]], len(corners)), counts)

    def positions(self) -> list[dict[str, Any]]:
        corners = self.corners.round(6).tolist()
        spans = zip(self._starts.tolist(), self.counts.tolist(), strict=True)
        return [{"points": corners[start : start + count]} for start, count in spans]
