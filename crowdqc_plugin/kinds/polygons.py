"""Outlines on an image: "points", a list of [x, y]."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crowdqc_plugin.aggregation.regions.outlines import Outlines
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.drawn import Drawn, coordinate
from crowdqc_plugin.kinds.marked import Mark
from crowdqc_plugin.kinds.matched import overlap_help

MOST_CORNERS = 5_000


@dataclass(frozen=True)
class Polygons(Drawn):
    name = "polygons"
    noun = ("polygon", "polygons")
    example = '{"points": [[0, 0], [40, 0], [20, 30]]}'
    tolerance_help = overlap_help("polygon")

    def shape(self, cell: dict[str, Any], across: float = 1, down: float = 1) -> Mark:
        points = [[coordinate(x, "x", across), coordinate(y, "y", down)] for x, y in cell["points"]]
        if len(points) > 3 and points[0] == points[-1]:
            points.pop()
        if not 3 <= len(points) <= MOST_CORNERS:
            raise MalformedAnswer(
                f"A polygon has {len(points)} corners, not 3 to {MOST_CORNERS:,}."
            )
        return {"points": points}

    def write_shape(self, mark: Mark, width: int, height: int) -> dict[str, Any]:
        points = [[100 * x / width, 100 * y / height] for x, y in mark["points"]]
        return {"points": points, "closed": True}

    def sort_key(self, mark: Mark) -> Any:
        return mark["points"]

    def shapes(self, marks: Sequence[Mark]) -> Outlines:
        return Outlines.of(marks)


KIND = Polygons
