"""A labelling form: its questions, and whole results read, graded and written through them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Any, Self, TypeAlias

from crowdqc_plugin.answers import Label
from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer
from crowdqc_plugin.formats.conditions import Visibility, holds_classes
from crowdqc_plugin.formats.controls import Control, parse_controls
from crowdqc_plugin.formats.self_confidence import CONFIDENCE_TAGS, read_confidence
from crowdqc_plugin.kinds import TAGS, kind_named
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.kinds.marked import Marked

Labels: TypeAlias = Mapping[str, Label]
"""One whole answer, by question."""

_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)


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
    parts: Mapping[str, str] = field(default_factory=dict)
    """For each control that is scored with its region, the question that draws the region."""
    confidence_controls: Mapping[str, Control] = field(default_factory=dict)
    """Where annotators say how sure they are, by the question that they are sure of."""
    visibility: Visibility = field(default_factory=lambda: Visibility({}))

    @classmethod
    def parse(cls, config: str, settings: Mapping[str, QuestionSettings] | None = None) -> Self:
        """Settings for a question that the config lacks are ignored."""
        controls = parse_controls(config)
        chosen = {c.name: (settings or {}).get(c.name, QuestionSettings()) for c in controls}
        kinds = {c.name: kind for c in controls if (kind := _kind_for(c, chosen[c.name]))}
        details = [kind for kind in kinds.values() if kind.form_control.flag("perregion")]
        visibility = Visibility.of(controls)
        questions = {
            name: kind.among(controls, details, visibility) if isinstance(kind, Marked) else kind
            for name, kind in kinds.items()
            if not kind.form_control.flag("perregion")
        }
        parts = {part: name for name, kind in questions.items() for part in kind.sources[1:]}
        left = [c for c in controls if c.name not in questions and c.name not in parts]
        unscored = {c.name: _why_unscored(c, chosen[c.name]) for c in left}
        sure = {about: c for c in left if (about := chosen[c.name].confidence_for) in questions}
        return cls(questions, unscored, parts, sure, visibility)

    @cached_property
    def _sources(self) -> dict[str, Sequence[str]]:
        return {name: kind.sources for name, kind in self.questions.items()}

    def read(self, result: Any, data: TaskData) -> Reading:
        """Never raises: Label Studio stores whatever a client sends."""
        reading = Reading({}, {}, {})
        if not isinstance(result, list):
            return reading
        items = _by_control(result, [*self.questions, *self.parts, *self.unscored])
        conditional = self.visibility.conditions
        for name, sources in self._sources.items():
            if name in conditional and not self.visibility.shows(name, items):
                continue
            kind = self.questions[name]
            own = items[name] if len(sources) == 1 else [i for s in sources for i in items[s]]
            try:
                label = kind.read(own, data)
            except _WRONG_SHAPE as error:
                reading.problems[name] = _problem(error, kind.name)
            else:
                if label is not None:
                    reading.labels[name] = label
        for name, control in self.confidence_controls.items():
            said = items[control.name]
            if said and name in reading.labels and self.visibility.shows(control.name, items):
                try:
                    levels = (read_confidence(control, item["value"], data) for item in said)
                    reading.confidence[name] = min(levels)
                except _WRONG_SHAPE as error:
                    reading.problems[control.name] = _problem(error, control.tag)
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
        """A Label Studio result, without the questions that its own choices would hide."""
        items = {
            name: kind.write(labels[name], data) if labels.get(name) is not None else []
            for name, kind in self.questions.items()
        }
        return [i for name in items if self.visibility.shows(name, items) for i in items[name]]

    def describe(self, labels: Labels) -> str:
        """A whole answer as one line of plain text."""
        parts = {n: kind.describe(labels[n]) for n, kind in self.questions.items() if n in labels}
        if len(self.questions) == 1:
            return "".join(parts.values())
        return "; ".join(f"{name}: {text}" for name, text in parts.items())


def rename_class(result: Sequence[Item], question: str, old: str, new: str) -> list[Item]:
    """A copy of a Label Studio result in which the class `old` of `question` is called `new`.

    A region's class may be in another control's item with the same id, which is renamed too.
    """

    def renamed(names: Any) -> Any:
        if isinstance(names, list):
            return [renamed(name) for name in names]
        return new if names == old else names

    def rewritten(item: Item) -> Item:
        value = item["value"]
        return item | {"value": value | {k: renamed(value[k]) for k in value if holds_classes(k)}}

    regions = {item.get("id") for item in result if item.get("from_name") == question} - {None}
    return [
        rewritten(item)
        if item.get("from_name") == question
        or (item.get("id") in regions and item.get("type") == "labels")
        else item
        for item in result
    ]


def _by_control(result: list[Any], names: Sequence[str]) -> dict[str, list[Item]]:
    items: dict[str, list[Item]] = {name: [] for name in names}
    for item in result:
        try:
            items[item["from_name"]].append(item)
        except (KeyError, TypeError):
            continue  # A relation, a control that has since been removed, or no item at all.
    return items


def _problem(error: Exception, kind: str) -> str:
    if isinstance(error, MalformedAnswer):
        return str(error)
    return f"It does not have the shape of a {kind} result."


def _kind_for(control: Control, chosen: QuestionSettings) -> Kind | None:
    if chosen.confidence_for and control.tag not in CONFIDENCE_TAGS:
        raise CrowdqcError(
            f"{control.name} is a {control.tag} control and cannot hold a confidence. "
            f"Use one of {', '.join(CONFIDENCE_TAGS)}."
        )
    if not chosen.scored or chosen.confidence_for or control.flag("peritem"):
        return None
    for name in [chosen.kind] if chosen.kind else TAGS:
        if control.tag in TAGS.get(name, ()) and kind_named(name).accepts(control):
            return kind_named(name)(control, chosen.tolerance, chosen.method)
    if chosen.kind:
        raise CrowdqcError(
            f"{control.name} is a {control.tag} control and cannot be {chosen.kind}."
        )
    return None


def _why_unscored(control: Control, chosen: QuestionSettings) -> str:
    if chosen.confidence_for:
        return f"It is the annotator's own confidence in {chosen.confidence_for}."
    if not chosen.scored:
        return "Switched off by a lead."
    if control.flag("peritem"):
        return "It is asked for each item of a list, which crowdqc cannot score."
    if control.flag("perregion"):
        return "It is asked for each region, and those regions are not scored."
    on = f" on {control.target.tag}" if control.targets else ""
    return f"crowdqc cannot score this {control.tag} control{on}."
