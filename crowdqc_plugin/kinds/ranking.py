"""Items in order. A label lists them, best first; with buckets it has a list for each bucket."""

from bisect import bisect
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.rankings import METHODS, fit_rankings
from crowdqc_plugin.aggregation.rankings.buckets import bucket_of, fit_buckets
from crowdqc_plugin.aggregation.tallies import TIE
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer
from crowdqc_plugin.formats.controls import attributes_of, lookup
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.kinds.cells import as_names, decoded, only_value
from crowdqc_plugin.results import Consensus

LONGEST = 10_000
UNSORTED = "_"
"""The editor's name for the items that are in no bucket."""


@dataclass(frozen=True)
class Ranking(Kind):
    name = "ranking"
    methods = METHODS
    tolerance_help = (
        "The share of pairs of items that may be the wrong way round, from 0 to 1; with buckets, "
        "the share of items that may be in the wrong one. The default is 0.2."
    )

    @property
    def share(self) -> float:
        return 0.2 if self.tolerance is None else self.tolerance

    @cached_property
    def buckets(self) -> list[str]:
        """The columns that the editor shows, if the form has buckets."""
        tags = [attributes_of(tag) for tag in self.form_control.element.iter("Bucket")]
        has_default = any(tag.get("default", "").lower() == "true" for tag in tags)
        names = [tag.get("name", "") for tag in tags]
        return [UNSORTED, *names] if names and not has_default else names

    def parse(self, cell: Any) -> Label:
        cell = decoded(cell, "ranker")
        if isinstance(cell, dict):
            return _in_buckets(cell) if len(cell) != 1 else _in_order(*cell.values())
        return _in_order(cell, " > " if isinstance(cell, str) and "|" not in cell else "|")

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        columns, control = only_value(items, "ranker"), self.form_control
        if columns is None or not any(columns.values()):
            return None
        for name in columns:
            if name not in (self.buckets or [control.name]):
                raise MalformedAnswer(f"{name!r} is not one of its buckets.")
        columns = {name: list(map(str, as_names(ids))) for name, ids in columns.items()}
        listed = lookup(control.target.get("value", ""), data)
        if isinstance(listed, list):
            ids = dict.fromkeys(str(entry.get("id", "undefined")) for entry in listed)
            placed = bucket_of(columns)
            if strangers := [item for item in placed if item not in ids]:
                raise MalformedAnswer(f"{strangers[0]!r} is not in the task's list.")
            if left := [item for item in ids if item not in placed]:
                if UNSORTED not in self.buckets:
                    raise MalformedAnswer(f"It leaves out {left[0]!r}.")
                columns[UNSORTED] = [*columns.get(UNSORTED, ()), *left]
        return _in_buckets(columns) if self.buckets else _in_order(columns[control.name])

    def write(self, label: Label, data: TaskData) -> list[Item]:
        control = self.form_control
        if self.buckets:
            return [control.item({"ranker": {b: list(label.get(b, ())) for b in self.buckets}})]
        return [control.item({"ranker": {control.name: list(label)}})]

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        labels = [*answers.label.values, *(accepted[0] for accepted in gold.values())]
        bucketed = {isinstance(label, dict) for label in labels}
        if len(bucketed) > 1:
            raise CrowdqcError("Some rankings are plain lists and some have buckets.")
        if True in bucketed and len(answers):
            return fit_buckets(answers, gold, self.share, self.method)
        return fit_rankings(answers, {} if True in bucketed else gold, self.share, self.method)

    def matches(self, answer: Label, truth: Label) -> bool:
        """A partial ranking is judged on the items that it shares with the truth."""
        if isinstance(answer, dict) != isinstance(truth, dict):
            return False
        if isinstance(truth, dict):
            given, right = bucket_of(answer), bucket_of(truth)
            moved = sum(given.get(item) != bucket for item, bucket in right.items())
            return moved <= self.share * len(right) + TIE
        place = {item: at for at, item in enumerate(truth)}
        places = [place[item] for item in answer if item in place]
        pairs = len(places) * (len(places) - 1) / 2
        return _swaps(places) <= self.share * pairs + TIE if pairs else bool(answer == truth)

    def chance(self, truths: Sequence[Label]) -> float:
        """Someone who does not look leaves a shuffled list, or all the items in one bucket."""
        odds = [
            float(any(self.matches({b: list(bucket_of(truth))}, truth) for b in truth))
            if isinstance(truth, dict)
            else _shuffled(len(truth), self.share)
            for truth in truths[:30]
        ]
        return (sum(odds) + 0.1) / (len(odds) + 0.2)

    def slot(self, label: Label) -> Hashable:
        return frozenset(label) if isinstance(label, list) else None

    def describe(self, label: Label) -> str:
        if isinstance(label, dict):
            named = {"unsorted" if b == UNSORTED else b: items for b, items in label.items()}
            return "; ".join(f"{b}: {', '.join(map(str, items))}" for b, items in named.items())
        more = f" and {len(label) - 12} more" if len(label) > 12 else ""
        return " > ".join(map(str, label[:12])) + more


def _in_order(cell: Any, separator: str = "|") -> list[Any]:
    items = as_names(cell, separator)
    if not 0 < len(items) <= LONGEST:
        raise MalformedAnswer(f"A ranking has 1 to {LONGEST} items, and this has {len(items)}.")
    if len(set(items)) < len(items):
        raise MalformedAnswer("It lists an item twice.")
    return items


def _in_buckets(columns: dict[str, Any]) -> Label:
    label = {name: items for name in sorted(columns) if (items := as_names(columns[name]))}
    _in_order([item for items in label.values() for item in items])
    return label


def _swaps(places: Sequence[int]) -> int:
    """How many pairs are the wrong way round."""
    seen: list[int] = []
    swaps = 0
    for place in places:
        at = bisect(seen, place)
        swaps += len(seen) - at
        seen.insert(at, place)
    return swaps


def _shuffled(length: int, share: float) -> float:
    """How often a shuffle has few enough swaps. Past 30 items, 30 gives a safe bound."""
    length, spread = min(length, 30), np.ones(1)
    for size in range(2, length + 1):
        spread = np.convolve(spread, np.full(size, 1 / size))
    return float(spread[: int(share * length * (length - 1) / 2 + TIE) + 1].sum())


KIND = Ranking
