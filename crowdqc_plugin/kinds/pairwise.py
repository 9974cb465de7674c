"""The better of two items.

A label is `{"winner": a, "loser": b}`, and a draw in a file `{"winner": None, "drawn": [a, b]}`.
On a form an item is the task data that its side shows, so the same item in two tasks is one.
"""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from crowdqc_plugin.aggregation.pairwise import METHODS, fit_pairs, items_of
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.controls import Control, lookup
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.kinds.cells import decoded, only_value
from crowdqc_plugin.results import Consensus

SIDES = ("left", "right")
DRAWS = ("draw", "tie", "equal", "same")
SHOWN = 60
"""The most characters of an item that a description shows."""


@dataclass(frozen=True)
class Pairwise(Kind):
    name = "pairwise"
    methods = METHODS
    columns = ("left", "right", "label")
    output = "items"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return len(control.targets) == 2

    def parse(self, cell: Any) -> Label:
        """A row names its winner, or its side. Gold may be the winner's name alone."""
        if not isinstance(cell, dict):
            return {"winner": _name(cell)}
        if "winner" in cell:
            first, second = items_of(cell)
            cell = {"left": first, "right": second, "label": first if "loser" in cell else "draw"}
        left, right, pick = _name(cell["left"]), _name(cell["right"]), cell["label"]
        if pick not in (left, right):
            word = str(decoded(pick, "selected")).lower()
            if word in DRAWS:
                return {"winner": None, "drawn": sorted((left, right), key=repr)}
            if word not in SIDES:
                raise MalformedAnswer(f"Its winner {pick!r} is neither {left!r} nor {right!r}.")
            pick = left if word == "left" else right
        return _won(left, right) if pick == left else _won(right, left)

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        side = only_value(items, "selected")
        if side in (None, "none"):
            return None
        if side not in SIDES:
            raise MalformedAnswer(f"{side!r} is neither left nor right.")
        left, right = self._items(data)
        return _won(left, right) if side == "left" else _won(right, left)

    def write(self, label: Label, data: TaskData) -> list[Item]:
        items = self._items(data)
        if label["winner"] not in items:
            return []
        side = SIDES[items.index(label["winner"])]
        # Unlike any other control, it points at itself.
        return [self.form_control.item({"selected": side}, to_name=self.form_control.name)]

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        return fit_pairs(answers, gold, self.method)

    def matches(self, answer: Label, truth: Label) -> bool:
        return bool(answer["winner"] == truth["winner"])

    def chance(self, truths: Sequence[Label]) -> float:
        return 0.5

    def slot(self, label: Label) -> Hashable:
        return frozenset(items_of(label))

    def describe(self, label: Label) -> str:
        if "drawn" in label:
            return " ties with ".join(map(_short, label["drawn"]))
        return " over ".join(_short(label[role]) for role in ("winner", "loser") if role in label)

    def _items(self, data: TaskData) -> list[str]:
        return [_shown(target, data) for target in self.form_control.targets]


def _won(winner: Any, loser: Any) -> Label:
    return {"winner": winner, "loser": loser}


def _name(cell: Any) -> Any:
    if not isinstance(cell, str | int | float) or cell != cell:
        raise MalformedAnswer(f"{cell!r} is not an item's name.")
    return cell


def _shown(target: Element, data: TaskData) -> str:
    """The task data in an object tag or, if it shows none, the tag's name."""
    value = target.get("value", "")
    found = lookup(value[value.find("$") :], data)
    if found is None:
        return target.attrib["name"]
    return found if isinstance(found, str) else json.dumps(found, sort_keys=True)


def _short(item: Any) -> str:
    text = " ".join(str(item).split())
    return text if len(text) <= SHOWN else f"{text[: SHOWN // 2]}…{text[-SHOWN // 2 :]}"


KIND = Pairwise
