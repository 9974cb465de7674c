"""A list that each person gathers. A label is a sorted list of names and places."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scipy.optimize import linear_sum_assignment

from crowdqc_plugin.aggregation.collection import SLIP_SHARE, fit_collection
from crowdqc_plugin.aggregation.collection.entries import Entry, gaps, order_of
from crowdqc_plugin.aggregation.text.words import plain
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.notes import shortened
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.kinds.text import typed_lines
from crowdqc_plugin.results import Consensus

DEFAULT_METRES = 50
LONGEST_LIST = 500
LONGEST_ENTRY = 500

_DEGREES = r"[-+]?\d{1,3}\.\d+"
_PLACE = re.compile(rf"(?:(.*?)[\s,:@(]+)??\(?({_DEGREES})[\s,]+({_DEGREES})\)?")
_SPELLINGS = {"latitude": "lat", "longitude": "lon", "lng": "lon", "long": "lon"}


@dataclass(frozen=True)
class Collection(Kind):
    name = "collection"
    methods = ("auto", "hits")
    tolerance_help = "How many metres apart two entries for one place may be (default 50)."

    @property
    def metres(self) -> float:
        return DEFAULT_METRES if self.tolerance is None else max(self.tolerance, 1e-3)

    def parse(self, cell: Any) -> Label:
        if isinstance(cell, str):
            cell = _from_json(cell) if cell.lstrip()[:1] in "[{" else re.split("[\n;]", cell)
        cells = cell if isinstance(cell, list) else [cell]
        if len(cells) > LONGEST_LIST:
            raise MalformedAnswer(f"It has {len(cells):,} entries. The limit is {LONGEST_LIST}.")
        entries = sorted(filter(None, map(_entry, cells)), key=order_of, reverse=True)
        distinct = {plain(e) if isinstance(e, str) else (e["lat"], e["lon"]): e for e in entries}
        return sorted(distinct.values(), key=order_of)

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        return self.parse(re.split("[\n;]", "\n".join(typed_lines(items)))) or None

    def write(self, label: Label, data: TaskData) -> list[Item]:
        return [self.form_control.item({"text": list(map(_typed, label))})] if label else []

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        return fit_collection(answers, gold, self.metres, by_hits=self.method == "hits")

    def matches(self, answer: Label, truth: Label) -> bool:
        if not answer or not truth:
            return bool(answer == truth)
        same = gaps([*answer, *truth], self.metres)[: len(answer), len(answer) :] <= 1
        shared = same[linear_sum_assignment(same, maximize=True)].sum()
        return bool(len(answer) + len(truth) - 2 * shared <= SLIP_SHARE * len(truth) + 1e-9)

    def describe(self, label: Label) -> str:
        return shortened("; ".join(map(_typed, label))) or "nothing"


def _from_json(text: str) -> Any:
    try:
        return json.loads(text or "[]")
    except (ValueError, RecursionError) as error:
        raise MalformedAnswer(
            f"{shortened(text, 60)} starts as a JSON list but is not one."
        ) from error


def _entry(cell: Any) -> Entry:
    if isinstance(cell, dict):
        fields = {_SPELLINGS.get(key := str(k).lower(), key): value for k, value in cell.items()}
        return _place(fields.get("name"), fields.get("lat"), fields.get("lon"))
    if isinstance(cell, list):
        if len(cell) != 2:
            raise MalformedAnswer(f"{shortened(repr(cell), 60)} is not a latitude and a longitude.")
        return _place(None, *cell)
    text = _name(cell)
    place = _PLACE.fullmatch(text)
    return _place(*place.groups()) if place else text


def _name(cell: Any) -> str:
    text = "" if cell is None else " ".join(str(cell).split())
    if len(text) > LONGEST_ENTRY:
        raise MalformedAnswer(f"An entry is longer than {LONGEST_ENTRY} characters.")
    return text


def _place(name: Any, lat: Any, lon: Any) -> Entry:
    if lat is None and lon is None and name:
        return _name(name)
    try:
        place: dict[str, Any] = {"lat": round(float(lat), 7), "lon": round(float(lon), 7)}
    except (TypeError, ValueError, OverflowError) as error:
        raise MalformedAnswer("A place needs the numbers lat and lon.") from error
    if not (abs(place["lat"]) <= 90 and abs(place["lon"]) <= 180):
        raise MalformedAnswer(f"Latitude {lat} and longitude {lon} are not on the globe.")
    return {"name": _name(name), **place} if _name(name) else place


def _typed(entry: Entry) -> str:
    if isinstance(entry, str):
        return entry
    position = (re.sub(r"(?<=\d)0+$", "", f"{entry[key]:.7f}") for key in ("lat", "lon"))
    return ", ".join(filter(None, (entry.get("name"), *position)))


KIND = Collection
