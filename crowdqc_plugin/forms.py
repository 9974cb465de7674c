"""A labelling form: its questions, and whole results read, graded and written through them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, Self, TypeAlias

from crowdqc_plugin.answers import Label
from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer
from crowdqc_plugin.formats.controls import Control, parse_controls
from crowdqc_plugin.kinds import TAGS, kind_named
from crowdqc_plugin.kinds.base import Item, Kind, TaskData

Labels: TypeAlias = Mapping[str, Label]
"""One whole answer, by question."""


@dataclass(frozen=True)
class QuestionSettings:
    """What a lead may set for one question."""

    kind: str | None = None
    method: str = "auto"
    tolerance: float | None = None
    scored: bool = True
    confidence_for: str | None = None
    """Marks this question as the annotator's own confidence in the question named."""


@dataclass(frozen=True)
class Reading:
    labels: dict[str, Label] = field(default_factory=dict)
    confidence: dict[str, float] = field(default_factory=dict)
    """Self-reported, from 0 to 1."""
    problems: dict[str, str] = field(default_factory=dict)
    """Why a question's answer was set aside."""


@dataclass(frozen=True)
class Form:
    questions: Mapping[str, Kind]
    unscored: Mapping[str, str]
    """The reason, for each control that is not scored."""

    @classmethod
    def parse(cls, config: str, settings: Mapping[str, QuestionSettings] | None = None) -> Self:
        """Settings for a question that the config lacks are ignored."""
        questions, unscored = {}, {}
        for control in parse_controls(config):
            chosen = (settings or {}).get(control.name, QuestionSettings())
            if not chosen.scored:
                unscored[control.name] = "Switched off by a lead."
            elif kind := _kind_for(control, chosen):
                questions[control.name] = kind
            else:
                unscored[control.name] = f"crowdqc cannot score this {control.tag} control."
        return cls(questions, unscored)

    def read(self, result: Any, data: TaskData) -> Reading:
        """Never raises: Label Studio stores whatever a client sends."""
        reading = Reading()
        items = [i for i in result if isinstance(i, dict)] if isinstance(result, list) else []
        for name, kind in self.questions.items():
            try:
                label = kind.read([i for i in items if i.get("from_name") == name], data)
            except MalformedAnswer as error:
                reading.problems[name] = str(error)
            except (KeyError, TypeError, IndexError, AttributeError, ValueError):
                reading.problems[name] = f"It does not have the shape of a {kind.name} result."
            else:
                if label is not None:
                    reading.labels[name] = label
        return reading

    def grade(self, labels: Labels, accepted: Sequence[Labels]) -> dict[str, bool]:
        """Which gold questions an answer passes, against the accepted answer that suits it best."""
        marks = (
            {
                name: name in labels and self.questions[name].matches(labels[name], truth)
                for name, truth in option.items()
                if name in self.questions
            }
            for option in accepted
        )
        return max(marks, key=lambda mark: (all(mark.values()), sum(mark.values())))

    def chance(self, gold: Sequence[Labels]) -> float:
        """How often someone who does not look passes a whole gold task."""
        truths = {name: [g[name] for g in gold if name in g] for name in self.questions}
        odds = {name: self.questions[name].chance(some) for name, some in truths.items() if some}
        return sum(prod(odds.get(name, 1) for name in g) for g in gold) / max(1, len(gold))

    def write(self, labels: Labels, data: TaskData) -> list[Item]:
        asked = ((self.questions.get(name), label) for name, label in labels.items())
        return [item for kind, label in asked if kind for item in kind.write(label, data)]

    def describe(self, labels: Labels) -> str:
        """A whole answer as one line of plain text."""
        parts = {n: kind.describe(labels[n]) for n, kind in self.questions.items() if n in labels}
        if len(self.questions) == 1:
            return "".join(parts.values())
        return "; ".join(f"{name}: {text}" for name, text in parts.items())


def _kind_for(control: Control, chosen: QuestionSettings) -> Kind | None:
    for name in [chosen.kind] if chosen.kind else TAGS:
        if control.tag in TAGS.get(name, ()) and kind_named(name).accepts(control):
            return kind_named(name)(control, chosen.tolerance, chosen.method)
    if chosen.kind:
        raise CrowdqcError(
            f"{control.name} is a {control.tag} control and cannot be {chosen.kind}."
        )
    return None
