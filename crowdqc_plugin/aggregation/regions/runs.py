"""The geometry of masks, kept as runs of pixels so that no image is ever filled in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import firsts, means, ranges, sums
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

    def _runs_of(self, rows: Ints) -> tuple[Ints, Ints]:
        return ranges((np.cumsum(self.counts) - self.counts)[rows], self.counts[rows])

    def sketch(self) -> Boxes:
        """Boxes with the same centre and spread, which a stray dab hardly moves."""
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
        pair, run = self._runs_of(rows)
        start, mask = self.start[run], other_rows[pair]
        shared = other._before(mask, start + self.length[run]) - other._before(mask, start)
        return overlap_distance(
            sums(pair, shared, len(rows)), self._area[rows], other._area[other_rows]
        )

    def _before(self, mask: Ints, pixel: Ints) -> Ints:
        """A running count of painted pixels, over all masks in turn, up to a pixel of one."""
        starts, wanted = (self._owner << 32) + self.start, (mask << 32) + pixel
        run = np.maximum(np.searchsorted(starts, wanted, "right") - 1, 0)
        earlier = np.cumsum(self.length) - self.length
        return earlier[run] + np.clip(wanted - starts[run], 0, self.length[run])

    def fuse(self, group: Ints, weight: Floats, count: int) -> Self:
        """The pixels that half of the weight paints, or as much of it as paints any one."""
        used = np.flatnonzero(group >= 0)
        share = weight[used] / sums(group[used], weight[used], count)[group[used]]
        member, run = self._runs_of(used)
        start = (group[used][member].astype(np.int64) << 32) + self.start[run]
        edge, at = np.unique(np.concatenate([start, start + self.length[run]]), return_inverse=True)
        # Whole numbers, so that each group's sum returns to exactly zero.
        votes = np.ceil(share * 1e6)[member]
        depth = np.cumsum(sums(at, np.concatenate([votes, -votes]), len(edge)))
        deepest = np.zeros(count)
        np.maximum.at(deepest, edge >> 32, depth)
        painted = depth >= np.minimum(deepest, 5e5)[edge >> 32]
        start, end = edge[np.flatnonzero(np.diff(painted, prepend=False))].reshape(-1, 2).T
        counts = np.bincount(start >> 32, minlength=count)
        width = self.width[used[firsts(group[used], count)]]
        return type(self)(start & 0xFFFFFFFF, end - start, counts, width)

    def positions(self) -> list[dict[str, Any]]:
        runs = np.column_stack([self.start, self.length]).ravel().tolist()
        ends = (2 * np.cumsum(self.counts)).tolist()
        return [{"runs": runs[start:end]} for start, end in zip([0, *ends], ends, strict=False)]
