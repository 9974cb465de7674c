"""A place on an ordered scale. A label is the number, or for ordered Choices the class's name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from crowdqc_plugin.aggregation.numbers import plain
from crowdqc_plugin.aggregation.ratings import METHODS, MOST_LEVELS, fit_ratings
from crowdqc_plugin.aggregation.tallies import TIE
from crowdqc_plugin.answers import Answers, Column, Floats, Gold, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.kinds.cells import as_number, decoded, only_value
from crowdqc_plugin.kinds.choice import Choice
from crowdqc_plugin.results import Consensus

MOST_STARS = 1000


@dataclass(frozen=True)
class Rating(Kind):
    name = "rating"
    methods = METHODS
    tolerance_help = (
        "How many points from gold a rating may be. The default is one step for every five "
        "levels: 1 on a scale of five or seven, 2 on a scale of ten, 0 on a shorter one."
    )

    @classmethod
    def accepts(cls, control: Control) -> bool:
        if control.tag == "Rating":
            stars = control.attributes.get("maxrating", "5").strip()
            return stars.isdecimal() and len(stars) < 9 and 2 <= int(stars) <= MOST_STARS
        return Choice.accepts(control) and not control.dynamic and len(set(control.options())) > 1

    @cached_property
    def points(self) -> dict[Label, float]:
        """Each label's place on the form's scale. Empty without a form."""
        if self.control is None:
            return {}
        if self.control.tag == "Rating":
            stars = int(self.control.attributes.get("maxrating", 5))
            return {star: star for star in range(1, stars + 1)}
        names = list(dict.fromkeys(self.control.options()))
        try:
            numbers = list(map(as_number, names))
        except MalformedAnswer:
            numbers = []
        places = numbers if len(set(numbers)) == len(names) else range(1, len(names) + 1)
        return dict(zip(names, places, strict=True))

    @cached_property
    def allowed(self) -> float:
        return _default_tolerance(self._scale(())) if self.tolerance is None else self.tolerance

    def parse(self, cell: Any) -> Label:
        if self.control and self.control.tag == "Choices":
            return self.control.option(cell, {})
        rating = plain(as_number(decoded(cell, "rating")))
        if self.points and rating not in self.points:
            raise MalformedAnswer(f"{rating} is not a whole rating from 1 to {len(self.points)}.")
        return rating

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        if self.form_control.tag == "Choices":
            return Choice(self.control).read(items, data)
        stars = only_value(items, "rating")
        return None if stars in (None, 0) else self.parse(stars)  # Clearing the stars gives 0.

    def write(self, label: Label, data: TaskData) -> list[Item]:
        if self.form_control.tag == "Choices":
            return Choice(self.control).write(label, data)
        return [self.form_control.item({"rating": label})]

    def calibrated(self, labels: Sequence[Label]) -> Self:
        if self.tolerance is not None:
            return self
        return replace(self, tolerance=_default_tolerance(self._scale(labels)))

    def point(self, label: Label) -> float:
        """A label as a number on the scale."""
        return float(self.points[label] if self.points else label)

    def in_points(self, answers: Answers) -> Answers:
        values = list(map(self.point, answers.label.values))
        return replace(answers, label=Column(answers.label.codes, values))

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        given = answers.label.values
        scale = self._scale([*given, *(label for labels in gold.values() for label in labels)])
        held = {task: list(map(self.point, labels)) for task, labels in gold.items()}
        allowed = self.calibrated(given).allowed
        fit = fit_ratings(self.in_points(answers), held, scale, allowed, self.method)
        if not self.points:
            return fit
        names = sorted(self.points, key=self.point)
        numbers = np.array(fit.labels, float)
        nearest = np.searchsorted((scale[1:] + scale[:-1]) / 2, numbers).tolist()
        labels = [
            None if x is None else names[at] for x, at in zip(fit.labels, nearest, strict=True)
        ]
        return replace(fit, labels=labels, classes=names if fit.classes else ())

    def matches(self, answer: Label, truth: Label) -> bool:
        return abs(self.point(answer) - self.point(truth)) <= self.allowed + TIE

    def chance(self, truths: Sequence[Label]) -> float:
        """Someone who does not look picks any level, or those that are usually right."""
        scale, points = self._scale(truths), np.array([*map(self.point, truths[:100])])
        near = np.abs(points[:, None] - scale) <= self.allowed + TIE
        return max(super().chance(truths), float(near.sum() / max(1, near.size)))

    def describe(self, label: Label) -> str:
        stars = self.control and self.control.tag == "Rating"
        return f"{label} of {len(self.points)}" if stars else str(label)

    def _scale(self, labels: Sequence[Label]) -> Floats:
        """The form's levels; without one, those in use and the whole numbers between them."""
        used = np.unique(np.array(list(self.points.values()) or labels or [1, 5], float))
        short = used[-1] - used[0] < MOST_LEVELS and (used == used.round()).all()
        if short and not self.points:
            used = np.arange(used[0], used[-1] + 1)
        return used if len(used) > 1 else np.append(used[0] - max(1, abs(used[0]) * 1e-9), used)


def _default_tolerance(scale: Floats) -> float:
    return len(scale) // 5 * float(np.median(np.diff(scale)))


KIND = Rating
