"""Any number of classes out of several. A label is a sorted list of names, which may be empty."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from crowdqc_plugin.aggregation.multichoice import METHODS, fit_sets, option_order, overlap
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.kinds.cells import as_names, decoded
from crowdqc_plugin.results import Consensus


@dataclass(frozen=True)
class Multichoice(Kind):
    name = "multichoice"
    methods = METHODS
    tolerance_help = (
        "The share of the options ticked by either side that may differ, from 0 to 1. "
        "The default of 0.25 allows one slip among four options, and none among fewer."
    )

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return control.attributes.get("choice") == "multiple"

    @property
    def share(self) -> float:
        return 0.25 if self.tolerance is None else self.tolerance

    @property
    def required(self) -> bool:
        """Whether the form insists on a tick. If not, ticking nothing means "none of these"."""
        return bool(self.control and self.control.flag("required"))

    def parse(self, cell: Any) -> Label:
        return _canonical(as_names(decoded(cell, "choices")))

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        ticked = (name for item in items for name in item["value"]["choices"])
        label = _canonical(self.form_control.option(name, data) for name in ticked)
        return label if label or not self.required else None

    def write(self, label: Label, data: TaskData) -> list[Item]:
        return [self.form_control.item({"choices": list(label)})] if label else []

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        known = self.control.options() if self.control else ()
        return fit_sets(answers, gold, known, self.method, self.share, self.required)

    def matches(self, answer: Label, truth: Label) -> bool:
        return overlap(answer, truth, self.share)

    def chance(self, truths: Sequence[Label]) -> float:
        """Someone who does not look ticks nothing, or what is usually right."""
        return max(super().chance(truths), sum(not truth for truth in truths) / (len(truths) + 2))

    def describe(self, label: Label) -> str:
        return ", ".join(map(str, label)) or "none"


def _canonical(names: Iterable[Any]) -> list[Any]:
    return sorted(set(names), key=option_order)


KIND = Multichoice
