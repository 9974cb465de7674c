"""The one interface between a kind of answer and trust, gold, budget and pages."""

import json
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.results import Consensus

Item: TypeAlias = dict[str, Any]
"""One entry of a Label Studio result."""

TaskData: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Kind(ABC):
    """One question: how to read its answers, compare two, aggregate many and write one back."""

    control: Control | None = None
    """The question's tag in a labelling config. Answers from a plain table have none."""
    tolerance: float | None = None
    """How far from gold an answer may be, in the kind's own unit; None is its default."""
    method: str = "auto"

    name: ClassVar[str]
    methods: ClassVar[Sequence[str]] = ("auto",)
    columns: ClassVar[tuple[str, ...]] = ("label",)
    """The table columns that make one answer. With several, `parse` gets a dict of them."""
    output: ClassVar[str | None] = None
    """The entry of `Consensus.tables` that `aggregate` gives in place of a row for each task."""
    tolerance_help: ClassVar[str | None] = None
    """What `tolerance` means, for the lead; None where only an exact match passes."""
    trust_floor: ClassVar[float] = 0
    """An accuracy below which nobody is trusted, however the rest of the crowd does."""

    def __post_init__(self) -> None:
        if self.method not in self.methods:
            raise CrowdqcError(
                f"{self.name} has no method {self.method!r}. Use one of {', '.join(self.methods)}."
            )
        if self.tolerance is not None and not self.tolerance >= 0:
            raise CrowdqcError(
                f"The tolerance of {self.name} must be 0 or more, not {self.tolerance}."
            )

    @classmethod
    def accepts(cls, control: Control) -> bool:
        """Whether this kind can score a control with one of its tags."""
        return True

    @property
    def sources(self) -> Sequence[str]:
        """The controls whose result items `read` takes."""
        return (self.form_control.name,)

    @abstractmethod
    def parse(self, cell: Any) -> Label:
        """The canonical label for a table cell that is not blank, or `MalformedAnswer`."""

    @abstractmethod
    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        """The canonical label in this control's result items, or `MalformedAnswer`.

        No items give None, which is no vote, unless "nothing here" is an answer of this kind.
        """

    @abstractmethod
    def write(self, label: Label, data: TaskData) -> list[Item]:
        """Result items that Label Studio's editor and converters accept."""

    @abstractmethod
    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        """Fit `method`. `start` is an earlier fit with the same codes, which may save time."""

    def matches(self, answer: Label, truth: Label) -> bool:
        """Whether an answer is right, within the tolerance."""
        return bool(answer == truth)

    def chance(self, truths: Sequence[Label]) -> float:
        """How often someone who does not look matches gold like this."""
        sample = truths[:30]
        pairs = [(a, b) for i, a in enumerate(sample) for j, b in enumerate(sample) if i != j]
        return (sum(self.matches(a, b) for a, b in pairs) + 0.5) / (len(pairs) + 2)

    def slot(self, label: Label) -> Hashable:
        """What an answer is about, where one person may vote several times on a task."""
        return None

    def describe(self, label: Label) -> str:
        """A short line of plain text for pages."""
        return label if isinstance(label, str) else json.dumps(label, ensure_ascii=False)

    def calibrated(self, labels: Sequence[Label]) -> Self:
        """This question with any default that depends on the data's scale filled in."""
        return self

    @property
    def form_control(self) -> Control:
        if self.control is None:
            raise CrowdqcError("Reading or writing a Label Studio result needs a labelling config.")
        return self.control
