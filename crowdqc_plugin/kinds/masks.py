"""Painted areas of an image: "runs" of start, length, ..., with pixels numbered row by row.

A table may also give a mask as Label Studio's "rle", or as rows of 0 and 1 under "pixels".
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import ranges, sums
from crowdqc_plugin.aggregation.regions.marks import class_key, place_key
from crowdqc_plugin.aggregation.regions.runs import Runs
from crowdqc_plugin.answers import Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats import brush
from crowdqc_plugin.kinds.drawn import UNKNOWN_SIZE, Drawn, image_size
from crowdqc_plugin.kinds.marked import Mark, plain
from crowdqc_plugin.kinds.matched import overlap_help

MOST_PIXELS = 250_000_000


@dataclass(frozen=True)
class Masks(Drawn):
    name = "masks"
    noun = ("mask", "masks")
    example = '{"runs": [12, 3, 22, 4], "image": [10, 10]}'
    tolerance_help = overlap_help("mask")

    def parse_position(self, cell: dict[str, Any]) -> Mark | None:
        if cell.get("pixels") is not None:
            grid = np.array([plain(row) for row in cell["pixels"]], float)
            if np.isnan(grid).any():
                raise MalformedAnswer("A mask has a pixel that is not a number.")
            cell = cell | {"runs": brush.runs_of(grid.ravel() > 0), "image": grid.shape[::-1]}
        elif cell.get("rle") is not None:
            cell = cell | {"runs": brush.decode(cell["rle"], _pixels(*cell["image"]))}
        return super().parse_position(cell)

    def shape(self, cell: dict[str, Any], across: float = 1, down: float = 1) -> Mark | None:
        start, length = np.array(cell["runs"]).reshape(-1, 2).T
        if not len(start):
            return None
        if start.dtype.kind != "i" or min(start.min(), length.min() - 1) < 0:
            raise MalformedAnswer("A mask's runs must be whole numbers, with lengths above 0.")
        if (length > _pixels(*cell["image"]) - start).any():
            raise MalformedAnswer("A mask runs past the end of its image.")
        apart = (start[1:] > (start + length)[:-1]).all()
        return {"runs": list(plain(cell["runs"])) if apart else _united(plain(cell["runs"]))}

    def read_shape(self, value: dict[str, Any], width: int, height: int) -> Mark | None:
        if [width, height] == UNKNOWN_SIZE:
            raise MalformedAnswer("A mask does not give the size of its image.")
        runs = brush.decode(value["rle"], _pixels(width, height))
        return {"runs": runs} if runs else None

    def write_shape(self, mark: Mark, width: int, height: int) -> dict[str, Any]:
        return {"format": "rle", "rle": brush.encode(mark["runs"], width * height)}

    def resized(self, mark: Mark, size: list[int]) -> Mark:
        width, height = mark["image"]
        grid = np.zeros(width * height, bool)
        grid[ranges(*np.reshape(mark["runs"], (-1, 2)).T)[1]] = True
        rows, columns = (
            np.arange(size[1]) * height // size[1],
            np.arange(size[0]) * width // size[0],
        )
        runs = brush.runs_of(grid.reshape(height, width)[np.ix_(rows, columns)].ravel())
        return mark | {"runs": runs or [0, 1], "image": size}

    def sort_key(self, mark: Mark) -> Any:
        return mark["runs"]

    def shapes(self, marks: Sequence[Mark]) -> Runs:
        return Runs.of(marks)

    def matches(self, answer: Label, truth: Label) -> bool:
        """Two things of a class may be painted as one region or as two, and either is right."""
        if super().matches(answer, truth):
            return True
        merged = _by_class(answer), _by_class(truth)
        regrouped = len(answer) != len(truth) and (len(answer), len(truth)) != (*map(len, merged),)
        return regrouped and not self.details and super().matches(*merged)


def _pixels(width: Any, height: Any) -> int:
    across, down = image_size(width, height)
    if across * down > MOST_PIXELS:
        raise MalformedAnswer(f"A mask's image has more than {MOST_PIXELS:,} pixels.")
    return across * down


def _united(runs: Sequence[int]) -> list[int]:
    start, length = np.reshape(runs, (-1, 2)).T
    edges, at = np.unique(np.concatenate([start, start + length]), return_inverse=True)
    depth = np.cumsum(sums(at, np.repeat([1, -1], len(start)), len(edges)))
    return brush.runs_of(depth[:-1] > 0, edges)


def _by_class(marks: Sequence[Mark]) -> list[Mark]:
    groups = defaultdict(list)
    for mark in marks:
        groups[place_key(mark), class_key(mark)].append(mark)
    return [
        same[0] | {"runs": _united([number for mark in same for number in mark["runs"]])}
        for same in groups.values()
    ]


KIND = Masks
