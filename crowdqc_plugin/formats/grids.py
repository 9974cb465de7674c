"""From a header and the cells below it to a tidy sheet. Every file format ends here."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, islice, zip_longest
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Column, Flags, Ints
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats import limits
from crowdqc_plugin.formats.names import folded
from crowdqc_plugin.formats.sheets import Sheet

BATCH = 500
ESCAPED = re.compile(r"'+\s*[=+\-@]")
"""Text that was written with an apostrophe to keep it from running as a formula."""


def encode_rows(rows: Iterable[Sequence[Any]], where: str) -> list[Column]:
    """Columns from rows of any length, whose cells are hashable."""
    known: list[defaultdict[Any, int]] = []
    parts: list[list[Ints]] = []
    height, remaining = 0, iter(rows)
    while batch := list(islice(remaining, BATCH)):
        width = max(len(known), *map(len, batch))
        limits.refuse_past(limits.COLUMNS, width, "columns", where)
        limits.refuse_past(limits.CELLS, width * (height + len(batch)), "cells or more", where)
        while len(known) < width:
            known.append(defaultdict(count().__next__, {"": -1}))
            parts.append([np.full(height, -1, np.int32)])
        columns = zip_longest(*batch, [""] * width, fillvalue="")  # The extra row sets the width.
        for codes, part, cells in zip(known, parts, columns, strict=True):
            part.append(np.fromiter(map(codes.__getitem__, cells), np.int32, len(batch)))
        height += len(batch)
    return [Column(np.concatenate(p), list(k)[1:]) for p, k in zip(parts, known, strict=True)]


def trimmed(column: Column) -> Column:
    """Without the spaces and the formula guard that spreadsheets' cells may carry."""
    values = column.values
    if set(map(type, values)) == {str}:
        plain = list(map(str.strip, values)) == values and "'" not in "".join(values)
        if plain and "" not in values:
            return column
    return column.recoded(map(_trimmed, values))


def _trimmed(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    text = cell.strip()
    return (text[1:] if ESCAPED.match(text) else text) or None


def tidy_sheet(name: str, header: Sequence[Any], columns: Sequence[Column], first: int) -> Sheet:
    """`first` is the number of the row below the header."""
    titles = [str(_trimmed(str(cell).lstrip("\ufeff")) or "") for cell in header]
    height = len(columns[0]) if columns else 0
    blank = Column(np.full(height, -1, np.int32), [])
    padded = [*map(trimmed, columns), *[blank] * (len(titles) - len(columns))]
    for extra in padded[len(titles) :]:
        if extra.values:
            row = int(np.argmax(extra.codes >= 0))
            raise CrowdqcError(
                f"{name}, row {first + row}: it has more cells than the header's {len(titles)}. "
                "A cell that holds the separator needs quotes around it."
            )
    named: dict[str, Column] = {}
    for number, (title, column) in enumerate(zip(titles, padded, strict=False), 1):
        if title or column.values:
            named[title if title and title not in named else f"{title} ({number})".strip()] = column
    repeated = frozenset(folded(title) for title, n in Counter(titles).items() if title and n > 1)
    sheet = Sheet(name, named, np.arange(first, first + height, dtype=np.int32))
    keep = sheet.filled() & ~_repeats_header(sheet)
    return replace(sheet if keep.all() else sheet.take(keep), repeated=repeated)


def _repeats_header(sheet: Sheet) -> Flags:
    """Files that were joined end to end have their header again further down."""
    same = np.full(sheet.height, len(sheet) > 1)
    for title, column in sheet.items():
        codes = [column.values.index(t) for t in (title, "\ufeff" + title) if t in column.values]
        if not codes:
            return np.zeros(sheet.height, bool)
        same &= np.isin(column.codes, codes)
    return same
