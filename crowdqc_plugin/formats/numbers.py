"""Numbers and times, as different countries and vendors write them."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Column, Floats
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import Notes, shortened
from crowdqc_plugin.formats.sheets import Sheet

_SPACES = " \u00a0\u202f'’"
_WRITTEN = {
    mark: re.compile(
        rf"[-+−]?([1-9][0-9]{{0,2}}([{group}{_SPACES}][0-9]{{3}})+|[0-9]*)"
        rf"([{mark}][0-9]+)?([eE][-+]?[0-9]+)?(?<=[0-9])"
    )
    for mark, group in (".,", ",.")
}
_PLAIN = {
    ".": str.maketrans("−", "-", "," + _SPACES),
    ",": str.maketrans("−,", "-.", "." + _SPACES),
}
_MTURK_TIME = re.compile(r"\w{3} (\w{3} \d\d [\d:]{8}) (PST|PDT|UTC|GMT) (\d{4})")
_ZONES = {"PST": "-0800", "PDT": "-0700", "UTC": "+0000", "GMT": "+0000"}
_LOCAL_TIME = re.compile(
    r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?:,? (\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([AP]M)?)?"
)


def with_decimal_points(sheet: Sheet, name: str, decimal: str | None) -> Column:
    """The column with "1.234,5" as "1234.5". Cells that are no numbers stay as they are."""
    column = sheet[name]
    mark = decimal or _decimal_mark(sheet, name)
    fits, plain = _WRITTEN[mark].fullmatch, _PLAIN[mark]
    cells = [v.translate(plain) if isinstance(v, str) and fits(v) else v for v in column.values]
    return Column(column.codes, cells)


def _decimal_mark(sheet: Sheet, name: str) -> str:
    texts = [v for v in sheet[name].values if isinstance(v, str)]
    if "," not in "".join(texts) and not any(text.count(".") > 1 for text in texts):
        return "."
    point, comma = ({text for text in texts if _WRITTEN[m].fullmatch(text)} for m in ".,")
    either = {text for text in point & comma if "," in text}
    if either and bool(point - comma) == bool(comma - point):
        if sheet.semicolons and not point - comma:
            return ","
        cell = min(either)
        raise CrowdqcError(
            f"{sheet.where_value(name, sheet[name].values.index(cell))}: the comma in {cell} could "
            "mark decimals or thousands. Give --decimal , or --decimal . to say which."
        )
    # Where no cell can be read both ways, a stray "2.5" among decimal commas is still 2.5.
    return "," if comma - point else "."


def numbers_in(sheet: Sheet, name: str, notes: Notes, decimal: str | None) -> Floats | None:
    """NaN for a blank, and for a cell that is no number, which is reported."""
    if name not in sheet:
        return None
    if (ready := _ready(sheet[name])) is not None:
        return ready
    return _converted(sheet, name, with_decimal_points(sheet, name, decimal), _number, notes)


def times_in(sheet: Sheet, name: str, notes: Notes) -> Floats | None:
    """In seconds since 1970. A time with no zone is taken as UTC."""
    if name not in sheet:
        return None
    if (ready := _ready(sheet[name])) is not None:
        return _in_seconds(ready)
    texts = (v for v in sheet[name].values if isinstance(v, str))
    local = [match for match in map(_LOCAL_TIME.fullmatch, texts) if match]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in local)
    month_first = any(int(match[3]) > 12 for match in local)
    if day_first == month_first and any(int(match[1]) != int(match[3]) for match in local):
        notes.warn(
            f"{sheet.where_value(name, sheet[name].values.index(local[0][0]))}: {local[0][0]} "
            "could start with the day or the month, so these times were not used. "
            "Write them as 2025-03-31 14:00."
        )
        return None
    read = partial(timestamp, day_first=day_first)
    return _in_seconds(_converted(sheet, name, sheet[name], read, notes))


def _in_seconds(times: Floats) -> Floats:
    """Bare numbers may also count milliseconds, or days as spreadsheets do."""
    known = times[~np.isnan(times)]
    if len(known) and known.min() > 36_000 and known.max() < 60_000:
        return ((times - 25_569) * 86_400).round(3)
    return times / 1000 if len(known) and known.min() > 1e11 else times


def timestamp(cell: Any, day_first: bool = False) -> float:
    if isinstance(cell, str) and not cell.replace(".", "", 1).isdigit():
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            moment = _other_time(cell, day_first)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return _number(cell)


def _other_time(text: str, day_first: bool) -> datetime:
    from email.utils import parsedate_tz  # Slow to import, and seldom needed.

    if match := _MTURK_TIME.fullmatch(text):
        return datetime.strptime(f"{match[1]} {match[3]} {_ZONES[match[2]]}", "%b %d %X %Y %z")
    if match := _LOCAL_TIME.fullmatch(text):
        month, day, year, hour, minute, second = (int(match[i] or 0) for i in (1, 3, 4, 5, 6, 7))
        if day_first:
            day, month = month, day
        if match[9]:
            hour = hour % 12 + 12 * (match[9] == "PM")
        moment = datetime(year + 2000 * (year < 100), month, day, hour, minute, second)
        return moment + timedelta(seconds=float(match[8] or 0))
    if named := parsedate_tz(text if ":" in text else f"{text} 00:00"):  # 31 Jan 2024 14:00
        return datetime(*named[:6]) - timedelta(seconds=named[9] or 0)
    return datetime.fromisoformat(text.replace("/", "-").removesuffix(" UTC"))


def _number(cell: Any) -> float:
    cell = name_key(cell) if isinstance(cell, str) and not cell.isascii() else cell
    percent = isinstance(cell, str) and cell.endswith("%")
    number = float(cell[:-1].replace(",", ".")) / 100 if percent else float(cell)
    if not math.isfinite(number):
        raise ValueError(cell)
    return number


def _ready(column: Column) -> Floats | None:
    """A column that holds nothing but floats, which need no look at each."""
    if not (isinstance(column.values, np.ndarray) or set(map(type, column.values)) <= {float}):
        return None
    numbers = np.append(np.asarray(column.values), np.nan)
    return np.where(np.isinf(numbers), np.nan, numbers)[column.codes]


def _converted(
    sheet: Sheet, name: str, column: Column, convert: Callable[[Any], float], notes: Notes
) -> Floats:
    numbers = [math.nan] * (len(column.values) + 1)
    for code, cell in enumerate(column.values):
        with suppress(ValueError, TypeError, OverflowError):
            numbers[code] = convert(cell)
    lookup = np.array(numbers)
    faulty = np.flatnonzero(np.append(np.isnan(lookup[:-1]), False)[column.codes])
    if len(faulty):
        cell = shortened(repr(column.values[column.codes[faulty[0]]]), 40)
        notes.warn(
            f"{sheet.where(faulty[0], name)}: {cell} cannot be read as {name}. Cells like it "
            f"({len(faulty):,}) were taken as blank, and their answers still count."
        )
    return lookup[column.codes]
