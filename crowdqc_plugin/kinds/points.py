"""Points on an image: "x" and "y"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot
from typing import Any, Self

import numpy as np

from crowdqc_plugin.aggregation.regions import shapes
from crowdqc_plugin.answers import Label
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.kinds.drawn import Drawn, coordinate
from crowdqc_plugin.kinds.marked import Mark
from crowdqc_plugin.kinds.matched import SLIPS_HELP

DOT_WIDTH = 0.5
"""How wide the editor draws a written point, in percent of the image."""


@dataclass(frozen=True)
class Points(Drawn):
    diagonal: float | None = None
    """Stands in for the image's diagonal where the points do not give its size."""

    name = "points"
    noun = ("point", "points")
    example = '{"x": 10, "y": 20}'
    tolerance_help = (
        "How far a point may be from gold, in percent of the image's diagonal. The default is 2. "
        + SLIPS_HELP
    )

    @property
    def limit(self) -> float:
        return 2 if self.tolerance is None else self.tolerance

    def check_tolerance(self) -> None:
        if not 0 <= self.limit <= 100:
            raise CrowdqcError("The tolerance of points must be from 0 to 100 percent.")

    def shape(self, cell: dict[str, Any], across: float = 1, down: float = 1) -> Mark:
        return {"x": coordinate(cell["x"], "x", across), "y": coordinate(cell["y"], "y", down)}

    def write_shape(self, mark: Mark, width: int, height: int) -> dict[str, Any]:
        return {"x": 100 * mark["x"] / width, "y": 100 * mark["y"] / height, "width": DOT_WIDTH}

    def sort_key(self, mark: Mark) -> Any:
        return mark["x"], mark["y"]

    def calibrated(self, labels: Sequence[Label]) -> Self:
        unsized = [mark for label in labels for mark in label if "image" not in mark]
        return replace(self, diagonal=_likely_diagonal(unsized)) if unsized else self

    def shapes(self, marks: Sequence[Mark]) -> shapes.Points:
        sizes = [hypot(*mark["image"]) if "image" in mark else self.diagonal for mark in marks]
        usual = _likely_diagonal(marks) if None in sizes else 1
        rows = [(m["x"], m["y"], (s or usual) / 100) for m, s in zip(marks, sizes, strict=True)]
        return shapes.Points(np.array(rows, float).reshape(-1, 3))


def _likely_diagonal(marks: Sequence[Mark]) -> float:
    """The middle point lies about half way across the image."""
    return 2 * float(np.median([hypot(mark["x"], mark["y"]) for mark in marks])) or 1


KIND = Points
