"""The geometry of shapes that a few numbers describe: boxes, points and intervals."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import firsts, means
from crowdqc_plugin.answers import Floats, Ints


class Shapes(ABC):
    """Many shapes of one sort."""

    @abstractmethod
    def distance(self, rows: Ints, other: Self, other_rows: Ints) -> Floats:
        """Between each pair of shapes: 1 minus their overlap (IoU), unless they have no extent."""

    @abstractmethod
    def fuse(self, group: Ints, weight: Floats, count: int) -> Self:
        """One shape for each group. Those in group -1 are left out, and no group is empty."""

    @abstractmethod
    def positions(self) -> list[dict[str, Any]]:
        """Each shape as plain data."""

    @abstractmethod
    def sketch(self) -> "Simple":
        """Stand-ins that are quick to compare and average, for deciding which belong together."""


@dataclass(frozen=True)
class Simple(Shapes):
    values: Floats
    """A row for each shape. The first column is its centre along one axis."""

    reach: ClassVar[float] = 0.7
    """How far apart two drawings of one thing may be, at most."""
    has_size: ClassVar[bool] = True
    """Whether distances are relative to a shape's own size, so that one reach suits all data."""

    @abstractmethod
    def window(self, distance: float) -> Floats:
        """How far off in the first column a shape within `distance` of each of these can be."""

    def take(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows])

    def fuse(self, group: Ints, weight: Floats, count: int) -> Self:
        used = group >= 0
        return replace(self, values=means(group[used], self.values[used], weight[used], count))

    def sketch(self) -> "Simple":
        return self

    def _columns(self, rows: Ints) -> Floats:
        return np.take(self.values, rows, axis=0).T


class Intervals(Simple):
    """Columns: centre and length."""

    @classmethod
    def of(cls, marks: Sequence[dict[str, Any]]) -> Self:
        return cls.between(*np.array([(m["start"], m["end"]) for m in marks]).reshape(-1, 2).T)

    @classmethod
    def between(cls, start: Floats | Ints, end: Floats | Ints) -> Self:
        return cls(np.column_stack([(start + end) / 2, end - start]))

    def window(self, distance: float) -> Floats:
        return _overlap_window(self.values[:, 1], distance)

    def distance(self, rows: Ints, other: Self, other_rows: Ints) -> Floats:
        (at, length), (other_at, other_length) = self._columns(rows), other._columns(other_rows)
        apart = overlap_distance(_shared(at, length, other_at, other_length), length, other_length)
        return np.where((at == other_at) & (length == other_length), 0, apart)

    def positions(self) -> list[dict[str, Any]]:
        centre, length = self.values.T
        ends = np.column_stack([centre - length / 2, centre + length / 2])
        return [{"start": start, "end": end} for start, end in ends.round(6).tolist()]


class Points(Simple):
    """Columns: x, y, and a hundredth of the image's diagonal, which is the unit of distance."""

    reach = 4
    has_size = False

    def window(self, distance: float) -> Floats:
        return self.values[:, 2] * distance

    def distance(self, rows: Ints, other: Self, other_rows: Ints) -> Floats:
        (x, y, unit), (other_x, other_y, _) = self._columns(rows), other._columns(other_rows)
        apart: Floats = np.sqrt((x - other_x) ** 2 + (y - other_y) ** 2) / unit
        return apart

    def positions(self) -> list[dict[str, Any]]:
        return [{"x": x, "y": y} for x, y in self.values[:, :2].round(6).tolist()]


class Boxes(Simple):
    """Columns: the centre's x and y, width, height, and the clockwise turn in radians."""

    @classmethod
    def of(cls, marks: Sequence[dict[str, Any]]) -> Self:
        """As in Label Studio, a box turns about its corner `x`, `y`."""
        rows = [(m["x"], m["y"], m["width"], m["height"], m.get("rotation", 0)) for m in marks]
        values = np.array(rows, float).reshape(-1, 5)
        values[:, 4] = np.radians(values[:, 4])
        values[:, :2] += _from_centre(values, 1, 1)
        return cls(values)

    @classmethod
    def upright(cls, centre: Floats, size: Floats) -> Self:
        return cls(np.column_stack([centre, size, np.zeros(len(size))]))

    def window(self, distance: float) -> Floats:
        _, _, width, height, turn = self.values.T
        return _overlap_window(abs(width * np.cos(turn)) + abs(height * np.sin(turn)), distance)

    def distance(self, rows: Ints, other: Self, other_rows: Ints) -> Floats:
        x, y, width, height, turn = self._columns(rows)
        other_x, other_y, other_width, other_height, other_turn = other._columns(other_rows)
        both = _shared(x, width, other_x, other_width) * _shared(y, height, other_y, other_height)
        if len(turned := np.flatnonzero((turn != 0) | (other_turn != 0))):
            import shapely  # Slow to load, and most projects never turn a box.

            pair = self.take(rows[turned]), other.take(other_rows[turned])
            outlines = (shapely.polygons(boxes._corners()) for boxes in pair)
            both[turned] = shapely.area(shapely.intersection(*outlines))
        return overlap_distance(both, width * height, other_width * other_height)

    def _corners(self) -> Floats:
        sides = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        return np.stack([self.values[:, :2] + _from_centre(self.values, *s) for s in sides], axis=1)

    def fuse(self, group: Ints, weight: Floats, count: int) -> Self:
        """Errors of size are relative, so sizes get a geometric mean."""
        values = self.values.copy()
        values[:, 2:4] = np.log(values[:, 2:4] + 1e-12)
        if values[:, 4].any():
            # A quarter turn with the sides swapped is the same box, so line each group up first.
            lead = values[firsts(group + 1, count + 1)[group + 1], 4]
            quarters = np.rint((values[:, 4] - lead) / (np.pi / 2))
            values = np.where(quarters[:, None] % 2, values[:, [0, 1, 3, 2, 4]], values)
            values[:, 4] -= quarters * np.pi / 2
        fused = Simple.fuse(replace(self, values=values), group, weight, count)
        fused.values[:, 2:4] = np.exp(fused.values[:, 2:4])
        return fused

    def positions(self) -> list[dict[str, Any]]:
        corner = self.values[:, :2] + _from_centre(self.values, -1, -1)
        rows = np.column_stack([corner, self.values[:, 2:4], np.degrees(self.values[:, 4])])
        return [
            {"x": x, "y": y, "width": width, "height": height}
            | ({"rotation": round(turn % 360, 6)} if turn % 360 else {})
            for x, y, width, height, turn in rows.round(6).tolist()
        ]


def overlap_distance(shared: Floats, size: Floats, other_size: Floats) -> Floats:
    apart: Floats = np.clip(1 - shared / np.maximum(size + other_size - shared, 1e-300), 0, 1)
    return apart


def _shared(at: Floats, length: Floats, other_at: Floats, other_length: Floats) -> Floats:
    touching = (length + other_length) / 2 - abs(at - other_at)
    return np.clip(touching, 0, np.minimum(length, other_length))


def _overlap_window(length: Floats, distance: float) -> Floats:
    """The farthest centre is that of a longer shape that starts where this one does."""
    return length * max(distance, distance / (2 - 2 * distance)) * 1.001


def _from_centre(values: Floats, right: int, down: int) -> Floats:
    """The step from each box's centre to one of its corners."""
    x, y = right * values[:, 2] / 2, down * values[:, 3] / 2
    cos, sin = np.cos(values[:, 4]), np.sin(values[:, 4])
    return np.column_stack([x * cos - y * sin, x * sin + y * cos])
