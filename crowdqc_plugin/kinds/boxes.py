"""Rectangles on an image: "x", "y", "width", "height", and "rotation" in degrees if turned."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crowdqc_plugin.aggregation.regions import shapes
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.drawn import Drawn, coordinate
from crowdqc_plugin.kinds.marked import Mark
from crowdqc_plugin.kinds.matched import overlap_help


@dataclass(frozen=True)
class Boxes(Drawn):
    name = "boxes"
    noun = ("box", "boxes")
    example = '{"x": 10, "y": 20, "width": 30, "height": 40}'
    tolerance_help = overlap_help("box")

    def shape(self, cell: dict[str, Any], across: float = 1, down: float = 1) -> Mark | None:
        x, width = coordinate(cell["x"], "x", across), coordinate(cell["width"], "width", across)
        y, height = coordinate(cell["y"], "y", down), coordinate(cell["height"], "height", down)
        if width < 0 or height < 0:
            raise MalformedAnswer(
                f"A box has a negative width or height ({cell['width']} by {cell['height']})."
            )
        mark = {"x": x, "y": y, "width": width, "height": height}
        if cell.get("rotation") and (turn := coordinate(cell["rotation"], "rotation", 1) % 360):
            mark["rotation"] = round(turn, 6)
        return mark if width and height else None

    def write_shape(self, mark: Mark, width: int, height: int) -> dict[str, Any]:
        sides = {"x": width, "y": height, "width": width, "height": height}
        percent = {key: 100 * mark[key] / side for key, side in sides.items()}
        return percent | {"rotation": mark.get("rotation", 0)}

    def sort_key(self, mark: Mark) -> Any:
        return mark["x"], mark["y"], mark["width"], mark["height"], mark.get("rotation", 0)

    def shapes(self, marks: Sequence[Mark]) -> shapes.Boxes:
        return shapes.Boxes.of(marks)


KIND = Boxes
