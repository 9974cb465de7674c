"""Grades of several authors' outputs. A review is `{"author": name, "label": grade}`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from crowdqc_plugin.aggregation.reviews import GRADE_METHODS, fit_grades
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.reviewed import Reviewed
from crowdqc_plugin.results import Consensus

HIGHEST = 1000


@dataclass(frozen=True)
class Grades(Reviewed):
    top: float = 5
    """The highest grade."""

    name = "grades"
    methods = ("auto", *GRADE_METHODS)
    columns = ("author", "label")
    tolerance_help = "How many points a grade may be off (default: a quarter of the scale)."

    @property
    def points(self) -> float:
        return max(0.5, (self.top - 1) / 4) if self.tolerance is None else self.tolerance

    def parse_review(self, cells: Mapping[str, Any]) -> Label:
        try:
            grade = float(cells["label"])
        except (TypeError, ValueError, OverflowError):
            grade = 0
        if not 1 <= grade <= HIGHEST:
            raise MalformedAnswer(f"{cells['label']!r} is not a grade from 1 to {HIGHEST}.")
        return {"author": self.author(cells["author"]), "label": grade}

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        return fit_grades(answers, gold, self.written, self.method, self.points)

    def matches(self, answer: Label, truth: Label) -> bool:
        """Against a reference grade, or the best author, whose output must not be marked down."""
        if not isinstance(answer, dict):
            return bool(answer == truth)
        if isinstance(truth, dict):
            near = abs(answer["label"] - truth["label"]) <= self.points
            return bool(near and answer["author"] == truth["author"])
        return bool(answer["author"] != truth or answer["label"] >= (1 + self.top) / 2)

    def slot(self, label: Label) -> Hashable:
        author: Hashable = label["author"]
        return author

    def describe(self, label: Label) -> str:
        return f"{label['author']}: {label['label']:g}" if isinstance(label, dict) else str(label)

    def calibrated(self, labels: Sequence[Label]) -> Self:
        return replace(self, top=max((label["label"] for label in labels), default=self.top))


KIND = Grades
