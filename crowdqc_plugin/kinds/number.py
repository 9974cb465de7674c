"""A number that people count, copy or estimate. A label is the number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import floor, inf, isfinite
from typing import Any, Self

import numpy as np

from crowdqc_plugin.aggregation.numbers import METHODS, fit_numbers, plain
from crowdqc_plugin.aggregation.numbers.scale import (
    FEWEST_FOR_A_SCALE,
    allowance,
    default_tolerance,
)
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.kinds.cells import as_number, decoded, only_value
from crowdqc_plugin.results import Consensus


@dataclass(frozen=True)
class Number(Kind):
    name = "number"
    methods = METHODS
    tolerance_help = (
        "How far from gold a number may be. The default is a fifth of the numbers' interquartile "
        "range, or a tenth of the gold number where they span orders of magnitude or are few."
    )

    @cached_property
    def limits(self) -> tuple[float, float, float]:
        """The form's least and greatest number, and its step or 0."""
        return self._setting("min", -inf), self._setting("max", inf), self._setting("step", 0)

    def parse(self, cell: Any) -> Label:
        number, (low, high, _) = as_number(decoded(cell, "number")), self.limits
        if not low <= number <= high:
            raise MalformedAnswer(f"{number} is outside its range, from {low:g} to {high:g}.")
        return plain(number)

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        number = only_value(items, "number")
        return None if number is None else self.parse(number)

    def write(self, label: Label, data: TaskData) -> list[Item]:
        return [self.form_control.item({"number": label})]

    def calibrated(self, labels: Sequence[Label]) -> Self:
        if self.tolerance is not None:
            return self
        distinct, (low, high, _) = np.unique(np.array(labels, float)), self.limits
        # Too few numbers to show a scale: a form's range does, unless it is only a loose bound.
        if len(distinct) < FEWEST_FOR_A_SCALE and isfinite(high - low):
            reach = min(high - low, 4 * np.abs(distinct).max(initial=0) or inf)
            return replace(self, tolerance=float(reach) / 10)
        return replace(self, tolerance=default_tolerance(distinct))

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        tolerance = self.calibrated(answers.label.values).tolerance
        fit = fit_numbers(answers, gold, tolerance, self.method)
        if self.limits[2] <= 0:
            return fit
        return replace(fit, labels=[x if x is None else self._on_a_step(x) for x in fit.labels])

    def matches(self, answer: Label, truth: Label) -> bool:
        return bool(abs(answer - truth) <= allowance(truth, self.tolerance))

    def _on_a_step(self, number: float) -> Label:
        """The editor refuses a number between two steps."""
        low, high, step = self.limits
        origin = low if isfinite(low) else 0
        steps = round((number - origin) / step)
        if isfinite(high):
            steps = min(steps, floor((high - origin) / step + 1e-9))
        return plain(round(origin + steps * step, 10))

    def _setting(self, name: str, unset: float) -> float:
        try:
            return as_number(self.control.attributes[name].strip()) if self.control else unset
        except (KeyError, MalformedAnswer):
            return unset


KIND = Number
