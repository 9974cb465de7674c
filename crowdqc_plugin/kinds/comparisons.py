"""Choices between two authors' outputs. A review has `left`, `right` and the winner, `label`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from crowdqc_plugin.aggregation.reviews import COMPARISON_METHODS, fit_comparisons
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.reviewed import Reviewed
from crowdqc_plugin.results import Consensus


@dataclass(frozen=True)
class Comparisons(Reviewed):
    name = "comparisons"
    methods = ("auto", *COMPARISON_METHODS)
    columns = ("left", "right", "label")

    def parse_review(self, cells: Mapping[str, Any]) -> Label:
        left, right, winner = (self.author(cells[name]) for name in self.columns)
        if left == right:
            raise MalformedAnswer(f"It compares {left!r} with itself.")
        if winner not in (left, right):
            raise MalformedAnswer(f"The winner {winner!r} is neither {left!r} nor {right!r}.")
        return {"left": left, "right": right, "label": winner}

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        return fit_comparisons(answers, gold, self.written, self.method)

    def matches(self, answer: Label, truth: Label) -> bool:
        """Against a reference review, or the best author, who must not lose."""
        if not isinstance(answer, dict):
            return bool(answer == truth)
        if isinstance(truth, dict):
            return bool(self.slot(answer) == self.slot(truth) and answer["label"] == truth["label"])
        return bool(answer["label"] == truth or truth not in (answer["left"], answer["right"]))

    def chance(self, truths: Sequence[Label]) -> float:
        return 0.5

    def slot(self, label: Label) -> Hashable:
        return frozenset((label["left"], label["right"]))

    def describe(self, label: Label) -> str:
        if not isinstance(label, dict):
            return str(label)
        loser = label["right"] if label["label"] == label["left"] else label["left"]
        return f"{label['label']} over {loser}"


KIND = Comparisons
