"""A class in a tree. A label is a path from the top, or a sorted list of several paths."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self
from xml.etree.ElementTree import Element

from crowdqc_plugin.aggregation.hierarchy import METHODS, Path, fit_paths
from crowdqc_plugin.aggregation.multichoice import fit_sets, option_order
from crowdqc_plugin.answers import Answers, Column, Gold, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.kinds.cells import as_names, decoded
from crowdqc_plugin.results import Consensus

DEEPEST = 20
OFTEN = 0.1
"""Where this share of the answers pick several paths, the question is a multi-select."""


@dataclass(frozen=True)
class Hierarchy(Kind):
    one_path: bool = False
    """Nobody picks several paths, so gold that lists several accepts any of them."""

    name = "hierarchy"
    methods = METHODS
    tolerance_help = (
        "How many of the last steps of a path may differ. The first step must always agree. "
        "The default of 0 asks for the same path."
    )

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return not control.flag("labeling")

    @cached_property
    def nodes(self) -> frozenset[Path]:
        """The tree's paths. Empty where it comes from data or a URL, or people may add to it."""
        control = self.control
        if (
            not control
            or control.dynamic
            or control.flag("legacy")
            or "apiurl" in control.attributes
        ):
            return frozenset()
        return frozenset(_walk(control.element, ()))

    def parse(self, cell: Any) -> Label:
        cell = decoded(cell, "taxonomy")
        if isinstance(cell, str):
            separator = next((mark for mark in (" > ", " / ") if mark in cell), "|")
            parts = [cell] if separator == "|" else cell.split("|")
            return _checked(as_names(part, separator) for part in parts)
        several = isinstance(cell, list | tuple) and cell and isinstance(cell[0], list | tuple)
        return _checked(map(as_names, cell if several else [cell]))

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        paths = [as_names(path) for item in items for path in item["value"]["taxonomy"]]
        for path in paths:
            if self.nodes and tuple(path) not in self.nodes:
                raise MalformedAnswer(f"{self.describe(path)!r} is not in its taxonomy.")
            for name in path if self.form_control.dynamic else ():
                self.form_control.option(name, data)
        return _checked(paths) if paths else None

    def write(self, label: Label, data: TaskData) -> list[Item]:
        return [self.form_control.item({"taxonomy": list(map(list, _paths(label)))})]

    def calibrated(self, labels: Sequence[Label]) -> Self:
        return replace(self, one_path=self.control is None and not any(map(_several, labels)))

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        given = list(map(_paths, answers.label.values))
        several = sum(len(given[code]) > 1 for code in answers.label.codes.tolist())
        inner = {path[:-1] for path in self.nodes}
        leaves = [path for path in self.nodes if path not in inner]
        if several > OFTEN * len(answers):
            as_sets = replace(answers, label=Column(answers.label.codes, given))
            sets = {task: list(map(_paths, labels)) for task, labels in gold.items()}
            fit = fit_sets(as_sets, sets, leaves, self.method, never_empty=True)
            return replace(fit, labels=[paths and _label(paths) for paths in fit.labels])

        # A rare pick of several paths is a class of its own: one step, named by those paths.
        walks = [paths[0] if len(paths) == 1 else (tuple(paths),) for paths in given]
        held = {task: [p for x in labels for p in _paths(x)] for task, labels in gold.items()}
        as_walks = replace(answers, label=Column(answers.label.codes, walks))
        fit = fit_paths(as_walks, held, leaves, self.method, int(self.tolerance or 0))
        details = {**fit.task_details, "certain": _unpacked(fit.task_details["certain"])}
        return replace(fit, labels=_unpacked(fit.labels), task_details=details)

    def matches(self, answer: Label, truth: Label) -> bool:
        given, right = _paths(answer), _paths(truth)
        near = [[self._near(a, b) for b in right] for a in given]
        covered = self.one_path or all(map(any, zip(*near, strict=True)))
        return covered and all(map(any, near))

    def chance(self, truths: Sequence[Label]) -> float:
        return max(super().chance(truths), 1 / max(2, len(self.nodes)) if self.nodes else 0)

    def describe(self, label: Label) -> str:
        return "; ".join(" / ".join(map(str, path)) for path in _paths(label))

    def _near(self, one: Path, other: Path) -> bool:
        needed = max(1, max(len(one), len(other)) - int(self.tolerance or 0))
        return one[:needed] == other[:needed]


def _walk(element: Element, above: Path) -> Iterator[Path]:
    for child in element:
        path = above
        if child.tag == "Choice":
            path = (*above, child.get("alias") or child.get("value", ""))
            yield path
        if len(path) <= DEEPEST:
            yield from _walk(child, path)


def _several(label: Label) -> bool:
    return isinstance(label[0], list)


def _paths(label: Label) -> list[Path]:
    return list(map(tuple, label)) if _several(label) else [tuple(label)]


def _label(paths: Iterable[Path]) -> Label:
    distinct = set(paths)
    if len(distinct) == 1:
        return list(*distinct)
    return list(map(list, sorted(distinct, key=option_order)))


def _checked(paths: Iterable[list[Any]]) -> Label:
    whole = list(map(tuple, paths))
    for path in whole:
        if not 0 < len(path) <= DEEPEST:
            raise MalformedAnswer(f"A path has 1 to {DEEPEST} steps, and this has {len(path)}.")
    return _label(whole)


def _unpacked(walks: Sequence[Any]) -> list[Label]:
    return [_label(walk[0]) if walk and isinstance(walk[0], tuple) else walk for walk in walks]


KIND = Hierarchy
