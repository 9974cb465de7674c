"""What regions on an image share. Labels are in pixels, where the editor's results use percent.

A region from the editor has its image's size as "image": [width, height], and on a list of images
its index as "item". A result that gives no size is read as if the image were 1 by 1.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from crowdqc_plugin.aggregation.regions.findings import Findings
from crowdqc_plugin.aggregation.regions.marks import Marks
from crowdqc_plugin.answers import Answers
from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer
from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Item, TaskData
from crowdqc_plugin.kinds.marked import Mark, number
from crowdqc_plugin.kinds.matched import Matched

UNKNOWN_SIZE = [1, 1]


@dataclass(frozen=True)
class Drawn(Matched):
    @classmethod
    def accepts(cls, control: Control) -> bool:
        return control.target.tag == "Image"

    @abstractmethod
    def shape(self, cell: dict[str, Any], across: float = 1, down: float = 1) -> Mark | None:
        """The checked geometry in `cell`, stretched; None if it covers nothing."""

    def parse_position(self, cell: dict[str, Any]) -> Mark | None:
        mark = self.shape(cell)
        if mark and cell.get("image") is not None:
            mark["image"] = image_size(*cell["image"])
        if mark and cell.get("item") is not None:
            mark["item"] = int(cell["item"])
        return mark

    def read_position(self, item: Item, data: TaskData) -> Mark | None:
        size = item.get("original_width"), item.get("original_height")
        width, height = UNKNOWN_SIZE if None in size else image_size(*size)
        if mark := self.read_shape(item["value"], width, height):
            mark["image"] = [width, height]
            if item.get("item_index") is not None:
                mark["item"] = int(item["item_index"])
        return mark

    def read_shape(self, value: dict[str, Any], width: int, height: int) -> Mark | None:
        return self.shape(value, width / 100, height / 100)

    @abstractmethod
    def write_shape(self, mark: Mark, width: int, height: int) -> dict[str, Any]:
        """The geometry as the `value` of a result item has it."""

    def write_position(self, mark: Mark, data: TaskData) -> Item:
        if "image" not in mark:
            raise CrowdqcError(f'To be written, a {self.noun[0]} needs "image": [width, height].')
        width, height = mark["image"]
        item: Item = {"value": self.write_shape(mark, width, height), "image_rotation": 0}
        if [width, height] != UNKNOWN_SIZE:
            item |= {"original_width": width, "original_height": height}
        return item | ({"item_index": mark["item"]} if "item" in mark else {})

    def resized(self, mark: Mark, size: list[int]) -> Mark:
        across, down = (new / old for new, old in zip(size, mark["image"], strict=True))
        return mark | (self.shape(mark, across, down) or {}) | {"image": size}

    def comparable(self, marks: list[Mark]) -> list[Mark]:
        return self._at_one_size(marks, [mark.get("item") for mark in marks])

    def find(self, answers: Answers, marks: Marks) -> Findings:
        entries = self._at_one_size(marks.entries, marks.places.tolist())
        return super().find(answers, replace(marks, entries=entries))

    def _at_one_size(self, marks: Sequence[Mark], places: Sequence[Any]) -> list[Mark]:
        """An image may have been served at several sizes, of which the largest is kept."""
        largest: dict[Any, list[int]] = {}
        for mark, place in zip(marks, places, strict=True):
            if "image" in mark and mark["image"] > largest.get(place, []):
                largest[place] = mark["image"]
        return [
            self.resized(mark, largest[place])
            if "image" in mark and mark["image"] != largest[place]
            else mark
            for mark, place in zip(marks, places, strict=True)
        ]


def image_size(width: Any, height: Any) -> list[int]:
    size = [round(number(width, "image width")), round(number(height, "image height"))]
    if min(size) < 1:
        raise MalformedAnswer(f"Its image cannot be {width} by {height} pixels.")
    return size


def coordinate(value: Any, name: str, stretch: float) -> float:
    """Rounded where it is stretched, so that a written result reads back the same."""
    checked = number(value, name)
    return checked if stretch == 1 and checked.__class__ is int else round(checked * stretch, 6)
