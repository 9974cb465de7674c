"""Typed text: a transcript, a short answer. A label is the text, with its case and punctuation."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from crowdqc_plugin.aggregation.text import fit_text
from crowdqc_plugin.aggregation.text.words import is_close
from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.base import Item, Kind, TaskData
from crowdqc_plugin.results import Consensus

DEFAULT_TOLERANCE = 0.2
LONGEST = 100_000
_DESCRIBED = 200


def typed_lines(items: Sequence[Item]) -> list[str]:
    """The entries of a TextArea's result that are not blank."""
    values = (item["value"]["text"] for item in items)
    entries = [e for value in values for e in (value if isinstance(value, list) else [value])]
    if not all(isinstance(entry, str) for entry in entries):
        raise MalformedAnswer("Its text is not a list of strings.")
    return [entry.strip() for entry in entries if entry.strip()]


@dataclass(frozen=True)
class Text(Kind):
    name = "text"
    methods = ("auto", "exact")
    tolerance_help = (
        "The share of words that may be wrong, missing or extra (default 0.2). Case and "
        "punctuation are ignored, and a misspelt word counts as half."
    )

    @property
    def error_share(self) -> float:
        return DEFAULT_TOLERANCE if self.tolerance is None else self.tolerance

    def parse(self, cell: Any) -> Label:
        if isinstance(cell, list) and all(isinstance(entry, str) for entry in cell):
            cell = "\n".join(cell)
        if isinstance(cell, list | dict):
            raise MalformedAnswer(f"{shorten(repr(cell), 60)} is not text.")
        if isinstance(cell, float) and cell.is_integer():
            cell = int(cell)
        text = unicodedata.normalize("NFC", str(cell)).strip().replace("\r\n", "\n")
        if not text:
            raise MalformedAnswer("The text is blank.")
        if len(text) > LONGEST:
            raise MalformedAnswer(
                f"The text has {len(text):,} characters. The limit is {LONGEST:,}."
            )
        return text

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        entries = typed_lines(items)
        return self.parse(entries) if entries else None

    def write(self, label: Label, data: TaskData) -> list[Item]:
        return [self.form_control.item({"text": [label]})]

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        return fit_text(answers, gold, self.error_share, always_whole=self.method == "exact")

    def matches(self, answer: Label, truth: Label) -> bool:
        return is_close(answer, truth, self.error_share)

    def describe(self, label: Label) -> str:
        line = " ".join(label.split())
        return line if len(line) <= _DESCRIBED else line[: _DESCRIBED - 1] + "…"


KIND = Text
