"""JSON and JSON Lines, read one record at a time so that size does not matter."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

import numpy as np
import orjson

from crowdqc_plugin.answers import Column
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats import limits
from crowdqc_plugin.formats.files import File
from crowdqc_plugin.formats.sheets import Sheet

Record: TypeAlias = dict[str, Any]

CHUNK = limits.MB
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_DECODE = json.JSONDecoder().raw_decode
_WRAPPERS = ("tasks", "data", "results", "rows", "records", "items", "answers")


def read_records(file: File) -> Iterator[Record]:
    """The objects of a JSON list, or of a file with one after another."""
    with file.text() as text:
        values = _Scanner(file, text).values()
        first = list(islice(values, 2))
        if len(first) == 1:
            first = _unwrapped(first[0])
        for number, value in enumerate(chain(first, values), 1):
            if not isinstance(value, dict):
                raise CrowdqcError(
                    f"{file.name}, record {number}: it is not an object with named fields."
                )
            yield value


def _unwrapped(value: Any) -> list[Any]:
    """The records of `{"tasks": [...]}`."""
    if isinstance(value, dict) and "annotations" not in value and "task" not in value:
        for key in _WRAPPERS:
            if isinstance(value.get(key), list):
                return list(value[key])
    return [value]


class _Scanner:
    """Walks a window over the text, and knows the line that it is on."""

    def __init__(self, file: File, text: io.TextIOWrapper) -> None:
        self.file, self.text = file, text
        self.window, self.at, self.lines_before = "", 0, 0
        self.by_lines = False

    def values(self) -> Iterator[Any]:
        in_list = False
        while mark := self._next_mark():
            if mark == ("]" if in_list else "["):
                in_list = not in_list
                self.at += 1
            else:
                yield from (not in_list and self._whole_lines()) or [self._value()]
        if in_list:
            raise self._error(self.at, "the file ends before its list does, so it is incomplete")

    def _next_mark(self) -> str:
        while True:
            self.at = _BETWEEN.match(self.window, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.window) or not self._read_more():
                return self.window[self.at : self.at + 1]

    def _read_more(self) -> bool:
        more = self.text.read(max(CHUNK, len(self.window) - self.at))
        if more:
            self.lines_before += self.window.count("\n", 0, self.at)
            self.window, self.at, self.by_lines = self.window[self.at :] + more, 0, True
            self.file.report_progress(self.text)
        return bool(more)

    def _whole_lines(self) -> list[Any]:
        """All the window's lines at once, if each is a record. It is tried once a window."""
        end = self.window.rfind("\n") if self.by_lines else -1
        self.by_lines = False
        lines = self.window[self.at : max(end, 0)].split("\n")
        try:
            values = list(map(orjson.loads, lines))
        except orjson.JSONDecodeError:
            return []
        if set(map(type, values)) != {dict} or _too_deep(values):
            return []
        self.at = end
        return values

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODE(self.window, self.at)
            except RecursionError:
                break
            except ValueError as error:
                self._read_on_after(error)
            else:
                if end - self.at > 2 * limits.NESTING and _too_deep(value):
                    break
                self.at = end
                return value
        raise self._error(self.at, f"it nests deeper than the limit of {limits.NESTING} levels")

    def _read_on_after(self, error: ValueError) -> None:
        """A record that fails to parse may only have been cut by the window's end."""
        position = getattr(error, "pos", self.at)
        cut = len(self.window) - position < 20 or "Unterminated" in str(error)
        if cut and len(self.window) - self.at > limits.RECORD_BYTES:
            size = f"{limits.RECORD_BYTES:,} characters"
            raise self._error(self.at, f"one record is longer than the limit of {size}")
        if not (cut and self._read_more()):
            cause = getattr(error, "msg", "A number is too long").removesuffix(" at")
            raise self._error(position, f"it is not valid JSON. {cause}") from error

    def _error(self, position: int, cause: str) -> CrowdqcError:
        line = self.lines_before + self.window.count("\n", 0, position) + 1
        return CrowdqcError(f"{self.file.name}, line {line}: {cause}.")


def _too_deep(value: Any) -> bool:
    """orjson's writer gives up just past the limit, and walks far faster than Python."""
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        return "Recursion" in str(error)
    return False


def records_sheet(name: str, records: Iterable[Record]) -> Sheet:
    cells: dict[str, list[Any]] = {}
    height, remaining = 0, iter(records)
    while batch := list(islice(remaining, 5000)):
        for key in dict.fromkeys(chain.from_iterable(batch)):
            if key not in cells:
                limits.refuse_past(limits.COLUMNS, len(cells) + 1, "fields or more", name)
                cells[key] = [None] * height
        height += len(batch)
        limits.refuse_past(limits.CELLS, height * len(cells), "cells or more", name)
        shared: dict[str, str] = {}  # Repeated text is kept once.
        for key, column in cells.items():
            found = [record.get(key) for record in batch]
            column += [shared.setdefault(c, c) if type(c) is str else c for c in found]
    sheet = Sheet(name, {key.strip(): _column(c) for key, c in cells.items()}, unit="record")
    filled = sheet.filled()
    return sheet if filled.all() else sheet.take(np.flatnonzero(filled))


def _column(cells: list[Any]) -> Column:
    column = Column.of(cells)
    blank = (v != v or (isinstance(v, str) and not v.strip()) for v in column.values)
    return column.recoded(None if b else v for b, v in zip(blank, column.values, strict=True))
