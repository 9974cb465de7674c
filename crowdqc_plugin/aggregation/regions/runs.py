"""The geometry of masks, kept as runs of pixels so that no image is ever filled in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import blocks, firsts, means, ranges, sums
from crowdqc_plugin.aggregation.regions.shapes import Boxes, Shapes, overlap_distance
from crowdqc_plugin.answers import Floats, Ints


@dataclass(frozen=True)
class Runs(Shapes):
    """Pixels are numbered row by row."""

    start: Ints
    length: Ints
    counts: Ints
    """How many runs each mask has."""
    width: Ints
    """Of each mask's image."""

    @classmethod
    def of(cls, marks: Sequence[dict[str, Any]]) -> Self:
        runs = np.fromiter(chain.from_iterable(mark["runs"] for mark in marks), np.int64)
        counts = np.array([len(mark["runs"]) // 2 for mark in marks], int)
        return cls(runs[::2], runs[1::2], counts, np.array([m["image"][0] for m in marks], int))

    @cached_property
    def _owner(self) -> Ints:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def _area(self) -> Floats:
        return sums(self._owner, self.length, len(self.counts))

    @cached_property
    def _first_run(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    def _runs_of(self, rows: Ints) -> tuple[Ints, Ints]:
        return ranges(self._first_run[rows], self.counts[rows])

    def _take(self, rows: Ints) -> Self:
        run = self._runs_of(rows)[1]
        return type(self)(self.start[run], self.length[run], self.counts[rows], self.width[rows])

    def sketch(self) -> Boxes:
        """Boxes with the same centre and spread, which a stray dab hardly moves."""
        return Boxes(np.vstack([self._take(rows)._sketch().values for rows in blocks(self.counts)]))

    def _sketch(self) -> Boxes:
        width = self.width[self._owner]
        y, x = np.divmod(self.start, width)
        wraps = x + self.length > width
        size = np.column_stack([np.minimum(self.length, width), 1 + (x + self.length - 1) // width])
        size[wraps, 0] = width[wraps]
        middle = np.column_stack([np.where(wraps, 0, x), y]) + size / 2
        weight, count = self.length.astype(float), len(self.counts)
        centre = means(self._owner, middle, weight, count)
        squares = 12 * (middle - centre[self._owner]) ** 2 + size**2
        return Boxes.upright(centre, np.sqrt(means(self._owner, squares, weight, count)))

    def distance(self, rows: Ints, other: Self, other_rows: Ints) -> Floats:
        parts = blocks(self.counts[rows])
        pairs = ((self._take(rows[block]), other._take(other_rows[block])) for block in parts)
        return np.concatenate([masks._distance(others) for masks, others in pairs])

    def _distance(self, other: Self) -> Floats:
        mask = self._owner
        shared = other._before(mask, self.start + self.length) - other._before(mask, self.start)
        return overlap_distance(sums(mask, shared, len(self.counts)), self._area, other._area)

    def _before(self, mask: Ints, pixel: Ints) -> Ints:
        """A running count of painted pixels, over all masks in turn, up to a pixel of one."""
        starts, wanted = (self._owner << 32) + self.start, (mask << 32) + pixel
        run = np.maximum(np.searchsorted(starts, wanted, "right") - 1, 0)
        earlier = np.cumsum(self.length) - self.length
        painted: Ints = earlier[run] + np.clip(wanted - starts[run], 0, self.length[run])
        return painted

    def fuse(self, group: Ints, weight: Floats, count: int) -> Self:
        """The pixels that half of the weight paints, or as much of it as paints any one."""
        order = np.argsort(group, kind="stable")
        bounds = np.searchsorted(group[order], np.arange(count + 1))
        parts = []
        for groups in blocks(np.bincount(group + 1, self.counts, count + 1)[1:].astype(int)):
            local, at = ranges(bounds[groups], bounds[groups + 1] - bounds[groups])
            fused = self._take(order[at])._fuse(local, weight[order[at]], len(groups))
            parts.append((fused.start, fused.length, fused.counts, fused.width))
        return type(self)(*map(np.concatenate, zip(*parts, strict=True)))

    def _fuse(self, group: Ints, weight: Floats, count: int) -> Self:
        share = weight / sums(group, weight, count)[group]
        start = (group[self._owner].astype(np.int64) << 32) + self.start
        edge, at = np.unique(np.concatenate([start, start + self.length]), return_inverse=True)
        # Whole numbers, so that each group's sum returns to exactly zero.
        votes = np.ceil(share * 1e6)[self._owner]
        depth = np.cumsum(sums(at, np.concatenate([votes, -votes]), len(edge)))
        deepest = np.zeros(count)
        np.maximum.at(deepest, edge >> 32, depth)
        painted = depth >= np.minimum(deepest, 5e5)[edge >> 32]
        start, end = edge[np.flatnonzero(np.diff(painted, prepend=False))].reshape(-1, 2).T
        counts = np.bincount(start >> 32, minlength=count)
        width = self.width[firsts(group, count)]
        return type(self)(start & 0xFFFFFFFF, end - start, counts, width)

    def positions(self) -> list[dict[str, Any]]:
        runs = np.column_stack([self.start, self.length]).ravel().tolist()
        ends = (2 * np.cumsum(self.counts)).tolist()
        return [{"runs": runs[start:end]} for start, end in zip([0, *ends], ends, strict=False)]
