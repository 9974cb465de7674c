"""What spans and image regions share: a label is a list of marks, each a dict.

Beside its position, a mark may have a class under "label" (a sorted list, if it has several) and
the answers to per-region questions under "details". An empty list means "nothing here".
"""

import json
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2s
from typing import Any, ClassVar, Self, TypeAlias

from crowdqc_plugin.answers import Label
from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer
from crowdqc_plugin.formats.conditions import Visibility
from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Item, Kind, TaskData

Mark: TypeAlias = dict[str, Any]

MOST_MARKS = 10_000
LARGEST = 1e15


@dataclass(frozen=True)
class Marked(Kind):
    class_controls: tuple[Control, ...] = ()
    """The separate Labels tags that name what a bare Rectangle, say, draws."""
    details: tuple[Kind, ...] = ()
    """The questions that are asked about each mark."""
    visibility: Visibility = field(default_factory=lambda: Visibility({}), compare=False)

    noun: ClassVar[tuple[str, str]]
    """What one mark is called, and several."""
    example: ClassVar[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_tolerance()

    def check_tolerance(self) -> None:
        if self.tolerance is not None and not 0 <= self.tolerance < 1:
            raise CrowdqcError(f"The tolerance of {self.name} must be at least 0 and below 1.")

    @abstractmethod
    def parse_position(self, cell: dict[str, Any]) -> Mark | None:
        """The canonical position of one mark in a table; None if it covers nothing."""

    @abstractmethod
    def read_position(self, item: Item, data: TaskData) -> Mark | None:
        """The canonical position in a result item; None if it covers nothing."""

    @abstractmethod
    def write_position(self, mark: Mark, data: TaskData) -> Item:
        """The part of a result item that places a mark: its "value", and any other keys."""

    @abstractmethod
    def sort_key(self, mark: Mark) -> Any:
        """Orders marks by position."""

    def among(
        self, controls: Sequence[Control], details: Sequence[Kind], visibility: Visibility
    ) -> Self:
        """This question, joined by the form's other controls that describe its marks."""
        own = self.form_control
        bare = not own.tag.endswith("Labels")
        namers = (c for c in controls if bare and c.tag == "Labels" and c.target is own.target)
        asked = (kind for kind in details if _is_asked_of(kind.form_control, own))
        return replace(
            self, class_controls=tuple(namers), details=tuple(asked), visibility=visibility
        )

    @property
    def sources(self) -> Sequence[str]:
        asked = (kind.form_control for kind in self.details)
        return [control.name for control in (self.form_control, *self.class_controls, *asked)]

    @property
    def _namers(self) -> Sequence[Control]:
        own = self.form_control
        return (own,) if own.tag.endswith("Labels") else self.class_controls

    def parse(self, cell: Any) -> Label:
        try:
            entries = json.loads(cell) if isinstance(cell, str) else plain(cell)
            entries = [entries] if isinstance(entries, dict) else entries
            return self.in_order([mark for mark in map(self._parse_mark, entries) if mark])
        except MalformedAnswer:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise MalformedAnswer(
                f"{str(cell)[:80]} is not a list of {self.noun[1]}, such as [{self.example}]."
            ) from error

    def _parse_mark(self, entry: dict[str, Any]) -> Mark | None:
        if not (mark := self.parse_position(entry)):
            return None
        name = plain(entry.get("label", entry.get("labels")))
        if name.__class__ is str:
            mark["label"] = name
        elif name is not None:
            _set_classes(mark, name if isinstance(name, list) else [name])
        if entry.get("details"):
            mark["details"] = dict(entry["details"])
        return mark

    def in_order(self, marks: list[Mark]) -> list[Mark]:
        """The canonical list: sorted, and with exact repeats dropped."""
        if len(marks) < 2:
            return marks
        if len(marks) > MOST_MARKS:
            raise MalformedAnswer(f"It has more than {MOST_MARKS:,} {self.noun[1]}.")
        marks.sort(
            key=lambda mark: (
                self.sort_key(mark),
                str(mark.get("label")),
                mark.get("item", mark.get("channel", 0)),
            )
        )
        return [marks[0], *(b for a, b in zip(marks, marks[1:], strict=False) if a != b)]

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        own = self.form_control.name
        beside: dict[Any, list[Item]] = defaultdict(list)
        for item in items:
            if item.get("from_name", own) != own:
                beside[item.get("id")].append(item)
        marks = []
        for item in items:
            if item.get("from_name", own) == own and (mark := self.read_position(item, data)):
                self._read_description(mark, item, beside.get(item.get("id"), ()), data)
                marks.append(mark)
        if not marks and self.form_control.flag("required"):
            return None
        return self.in_order(marks)

    def _read_description(
        self, mark: Mark, item: Item, beside: Sequence[Item], data: TaskData
    ) -> None:
        items = {self.form_control.name: [item]}
        if self.class_controls or self.details:
            items |= {s: [i for i in beside if i["from_name"] == s] for s in self.sources[1:]}
        names = [
            control.option(name, data)
            for control in self._namers
            for named in items[control.name]
            for name in named["value"].get(control.tag.lower()) or ()
        ]
        _set_classes(mark, names)
        for kind in self.details:
            name = kind.form_control.name
            answer = kind.read(items[name], data) if self.visibility.shows(name, items) else None
            if answer is not None:
                mark.setdefault("details", {})[name] = answer

    def write(self, label: Label, data: TaskData) -> list[Item]:
        return [item for at, mark in enumerate(label) for item in self._write_mark(mark, at, data)]

    def _write_mark(self, mark: Mark, at: int, data: TaskData) -> list[Item]:
        own = self.form_control
        items = {own.name: [own.item({})]}
        names = classes_of(mark)
        for control in self._namers:
            offered = names if len(self._namers) == 1 else control.options(data)
            chosen = [name for name in names if name in offered]
            needed = chosen or control is own
            items[control.name] = [control.item({control.tag.lower(): chosen})] if needed else []
        for kind in self.details:
            answer = mark.get("details", {}).get(kind.form_control.name)
            items[kind.form_control.name] = [] if answer is None else kind.write(answer, data)
        position = self.write_position(mark, data)
        region = blake2s(f"{own.name} {at}".encode(), digest_size=5).hexdigest()
        return [
            item | position | {"id": region, "value": position["value"] | item["value"]}
            for name, some in items.items()
            if name == own.name or self.visibility.shows(name, items)
            for item in some
        ]

    def describe(self, label: Label) -> str:
        if not label:
            return "nothing"
        names = Counter(" + ".join(map(str, classes_of(mark))) for mark in label if "label" in mark)
        counts = ", ".join(name if n == 1 else f"{n} {name}" for name, n in sorted(names.items()))
        total = f"{len(label)} {self.noun[len(label) > 1]}"
        return f"{total}: {counts}" if counts else total


def classes_of(mark: Mark) -> list[Any]:
    name = mark.get("label", [])
    return name if isinstance(name, list) else [name]


def plain(value: Any) -> Any:
    """A numpy array or number from a DataFrame as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def number(value: Any, name: str) -> float:
    """A finite number, or `MalformedAnswer`."""
    if value.__class__ is not float and value.__class__ is not int:
        if isinstance(value, bool) or value is None:
            raise MalformedAnswer(f"Its {name} is {value}, which is not a number.")
        value = float(value)
    if not -LARGEST < value < LARGEST:
        raise MalformedAnswer(f"Its {name} is {value}, which is not a usable number.")
    return value  # type: ignore[no-any-return]


def _set_classes(mark: Mark, names: Sequence[Any]) -> None:
    distinct = names if len(names) < 2 else sorted(set(names), key=str)
    if any(isinstance(name, list | dict) or name != name for name in distinct):
        raise MalformedAnswer(f"{names!r} is not a class.")
    if distinct:
        mark["label"] = distinct[0] if len(distinct) == 1 else distinct


def _is_asked_of(question: Control, drawer: Control) -> bool:
    """A per-region question may be limited to the regions of one Labels tag."""
    limit = question.attributes.get("whentagname")
    limited = question.attributes.get("visiblewhen", "region-selected") == "region-selected"
    elsewhere = limited and drawer.tag.endswith("Labels") and limit not in (None, drawer.name)
    return question.target is drawer.target and not elsewhere
