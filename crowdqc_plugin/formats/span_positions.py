"""How the editor places a span on each sort of object, to and from one "start" and one "end"."""

from bisect import bisect_right
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any

from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.controls import Control, attributes_of, lookup

Value = dict[str, Any]
Data = Mapping[str, Any]


class Medium:
    timed = False
    """Whether positions are measured, where in a text they are counted."""

    def __init__(self, control: Control) -> None:
        self.settings = attributes_of(control.target)

    def content(self, data: Data) -> Any:
        """None where the task holds only a link to it."""
        linked = self.settings.get("valuetype", "").lower() == "url"
        return None if linked else lookup(self.settings.get("value", ""), data)

    def read(self, value: Value, data: Data) -> Value:
        return value

    def write(self, span: Value, data: Data) -> Value:
        return {"start": span["start"], "end": span["end"]}


class Text(Medium):
    def read(self, value: Value, data: Data) -> Value:
        """Without the spaces that a drag or a double click takes in."""
        text, start, end = self.content(data), value["start"], value["end"]
        if not (isinstance(text, str) and isinstance(start, int) and isinstance(end, int)):
            return value
        if end > len(text):
            raise MalformedAnswer(f"A span ends at {end}, past the end of the text ({len(text)}).")
        if start < 0 or not (words := text[start:end].strip()):
            return value
        start = text.index(words, start)
        return {"start": start, "end": start + len(words)}

    def write(self, span: Value, data: Data) -> Value:
        text = self.content(data)
        quoted = {"text": text[span["start"] : span["end"]]} if isinstance(text, str) else {}
        return super().write(span, data) | quoted


class HyperText(Medium):
    """Offsets count the page's text. The "anchors" keep each end's XPath and offset in its node."""

    def read(self, value: Value, data: Data) -> Value:
        if "globalOffsets" not in value:
            raise MalformedAnswer("A span has no globalOffsets, so it cannot be compared.")
        anchors = [[value[side], value[f"{side}Offset"]] for side in ("start", "end")]
        return {**value["globalOffsets"], "anchors": anchors}

    def write(self, span: Value, data: Data) -> Value:
        (start, start_offset), (end, end_offset) = span["anchors"]
        nodes = {"start": start, "end": end, "startOffset": start_offset, "endOffset": end_offset}
        return nodes | {"globalOffsets": super().write(span, data)}


class Paragraphs(Medium):
    """Offsets count through the paragraphs as if each were a line of one text."""

    def _lines(self, data: Data) -> tuple[str, list[int]]:
        lines = [str(entry[self.settings.get("textkey", "text")]) for entry in self.content(data)]
        return "\n".join(lines), list(accumulate((len(line) + 1 for line in lines), initial=0))

    def read(self, value: Value, data: Data) -> Value:
        text, starts = self._lines(data)
        span = {
            side: starts[int(value[side])] + value[f"{side}Offset"] for side in ("start", "end")
        }
        if span["end"] > len(text):
            raise MalformedAnswer("A span ends past the end of the last paragraph.")
        return span

    def write(self, span: Value, data: Data) -> Value:
        text, starts = self._lines(data)
        value = {"text": text[span["start"] : span["end"]]}
        for side in ("start", "end"):
            line = bisect_right(starts, span[side]) - 1
            value |= {side: str(line), f"{side}Offset": span[side] - starts[line]}
        return value


class Audio(Medium):
    timed = True

    def write(self, span: Value, data: Data) -> Value:
        return super().write(span, data) | {"channel": span.get("channel", 0)}


class TimeSeries(Medium):
    """Dates are counted in seconds from 1970."""

    timed = True

    @property
    def _format(self) -> str:
        return self.settings.get("timeformat", "").replace("%L", "%f").replace("%Z", "%z")

    def read(self, value: Value, data: Data) -> Value:
        if not (self._format and isinstance(value["start"], str)):
            return value
        dates = {side: datetime.strptime(value[side], self._format) for side in ("start", "end")}
        return {side: at.replace(tzinfo=at.tzinfo or UTC).timestamp() for side, at in dates.items()}

    def write(self, span: Value, data: Data) -> Value:
        value = super().write(span, data)
        if self._format:
            value = {side: self._date(at) for side, at in value.items()}
        return value | {"instant": span["start"] == span["end"]}

    def _date(self, seconds: float) -> str:
        at = datetime.fromtimestamp(seconds, UTC)
        pattern = self.settings["timeformat"].replace("%L", f"{at.microsecond // 1000:03}")
        return at.strftime(pattern.replace("%Z", "%z"))


MEDIA: dict[str, type[Medium]] = {
    "Text": Text,
    "HyperText": HyperText,
    "Paragraphs": Paragraphs,
    "Audio": Audio,
    "AudioPlus": Audio,
    "TimeSeries": TimeSeries,
}
