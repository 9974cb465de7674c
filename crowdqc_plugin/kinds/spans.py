"""Stretches of a text or a recording: "start" and "end", of which the end is exclusive."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from crowdqc_plugin.aggregation.regions.findings import Findings
from crowdqc_plugin.aggregation.regions.marks import Marks
from crowdqc_plugin.aggregation.regions.shapes import Intervals
from crowdqc_plugin.aggregation.spans.fit import fit_spans
from crowdqc_plugin.answers import Answers, Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.controls import Control, attributes_of
from crowdqc_plugin.formats.span_positions import MEDIA, Medium
from crowdqc_plugin.kinds.base import Item, TaskData
from crowdqc_plugin.kinds.marked import Mark, classes_of, number
from crowdqc_plugin.kinds.matched import Matched, overlap_help

MOST_LISTED = 6


@dataclass(frozen=True)
class Spans(Matched):
    name = "spans"
    noun = ("span", "spans")
    example = '{"start": 0, "end": 5, "label": "Person"}'
    tolerance_help = overlap_help("span")

    @classmethod
    def accepts(cls, control: Control) -> bool:
        linked = attributes_of(control.target).get("valuetype", "").lower() == "url"
        return control.target.tag in MEDIA and not (linked and control.target.tag == "Paragraphs")

    @cached_property
    def _medium(self) -> Medium:
        return MEDIA[self.form_control.target.tag](self.form_control)

    @cached_property
    def _timed(self) -> bool | None:
        """None for a plain table, where only the numbers can tell."""
        return self._medium.timed if self.control else None

    def parse_position(self, cell: dict[str, Any]) -> Mark | None:
        start, end = number(cell["start"], "start"), number(cell["end"], "end")
        if end < start:
            raise MalformedAnswer(f"A span ends at {end}, before its start at {start}.")
        whole = start % 1 == 0 and end % 1 == 0
        if start < 0 and not self._timed or not whole and self._timed is False:
            raise MalformedAnswer(f"A span cannot run from {start} to {end}.")
        mark: Mark = {"start": int(start), "end": int(end)}
        if not whole:
            mark = {"start": round(start, 6), "end": round(end, 6)}
        if cell.get("channel"):
            mark["channel"] = int(cell["channel"])
        if cell.get("anchors") is not None:
            mark["anchors"] = [[str(node), int(offset)] for node, offset in cell["anchors"]]
        return mark if start < end or self._timed else None

    def read_position(self, item: Item, data: TaskData) -> Mark | None:
        return self.parse_position(self._medium.read(item["value"], data))

    def write_position(self, mark: Mark, data: TaskData) -> Item:
        return {"value": self._medium.write(mark, data)}

    def sort_key(self, mark: Mark) -> Any:
        return mark["start"], mark["end"]

    def shapes(self, marks: Sequence[Mark]) -> Intervals:
        return Intervals.of(marks)

    def find(self, answers: Answers, marks: Marks) -> Findings:
        """No two people pick the same instant, so spans of time are matched as regions are."""
        if self._timed or any(
            m["start"] % 1 or m["end"] % 1 or "channel" in m for m in marks.entries
        ):
            return super().find(answers, marks)
        findings = fit_spans(answers, marks, self.limit, self.method == "majority")
        _anchor(findings)
        return findings

    def describe(self, label: Label) -> str:
        if not 0 < len(label) <= MOST_LISTED:
            return super().describe(label)
        places = (f"{round(span['start'], 2)}-{round(span['end'], 2)}" for span in label)
        named = zip(map(classes_of, label), places, strict=True)
        return ", ".join(" ".join([*map(str, names), place]) for names, place in named)


def _anchor(findings: Findings) -> None:
    """Each end of a consensus span is an end of somebody's span, and borrows its anchor."""
    given = zip(findings.marks.task.tolist(), findings.marks.entries, strict=True)
    anchors = sorted(
        (task, mark[side], anchor)
        for task, mark in given
        if "anchors" in mark
        for side, anchor in zip(("start", "end"), mark["anchors"], strict=True)
    )
    known = {(task, offset): anchor for task, offset, anchor in anchors}
    for task, span in zip(findings.task.tolist(), findings.things, strict=True):
        if (task, span["start"]) in known and (task, span["end"]) in known:
            span["anchors"] = [known[task, span["start"]], known[task, span["end"]]]


KIND = Spans
