"""One class out of several. A label is the class's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crowdqc_plugin.aggregation.choices import METHODS, fit_choices
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.results import Consensus


@dataclass(frozen=True)
class Choice(Kind):
    classes: tuple[Label, ...] = ()
    """The possible classes, where they are known without a control."""

    name = "choice"
    methods = tuple(METHODS)
    trust_floor = 0.5

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return control.attributes.get("choice", "single") != "multiple"

    @property
    def known_classes(self) -> Sequence[Label]:
        return self.control.options() if self.control else self.classes

    def parse(self, cell: Any) -> Label:
        if isinstance(cell, list | dict):
            raise MalformedAnswer(f"{cell!r} is not one class. For several, use multichoice.")
        return cell

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        chosen = [name for item in items for name in item["value"]["choices"]]
        if not chosen:
            return None
        if len(chosen) > 1:
            raise MalformedAnswer(f"It takes one class, and got {len(chosen)}.")
        return self.form_control.option(chosen[0], data)

    def write(self, label: Label, data: TaskData) -> list[Item]:
        return [self.form_control.item({"choices": [label]})]

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        return fit_choices(answers, gold, self.known_classes, self.method, start)

    def chance(self, truths: Sequence[Label]) -> float:
        return 1 / max(2, len({*self.known_classes, *truths}))


KIND = Choice
