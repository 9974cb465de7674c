"""pandas frames, and the cells that Python programs put in them, as plain data."""

import math
from collections.abc import Iterable
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Column
from crowdqc_plugin.formats.sheets import Sheet


def frame_sheet(name: str, frame: Any, wanted: Iterable[str]) -> Sheet:
    """The `wanted` columns or index levels that the frame has."""
    columns = {}
    for title in wanted:
        if title in frame.columns:
            columns[title] = series_column(frame.iloc[:, list(frame.columns).index(title)])
        elif title in frame.index.names:
            columns[title] = series_column(frame.index.get_level_values(title))
    return Sheet(name, columns)


def series_column(series: Any) -> Column:
    try:
        codes, values = series.factorize()
    except (TypeError, NotImplementedError):  # Lists and arrays cannot be hashed.
        cells = zip(series.tolist(), series.isna().tolist(), strict=True)
        return Column.of(None if missing else plain(cell) for cell, missing in cells)
    return plain_column(Column(codes.astype(np.int32), values.tolist()))


def plain_column(column: Column) -> Column:
    """With JSON's types only, and no value that is empty or not a number."""
    types = set(map(type, column.values))
    if types <= {int} or (types == {str} and all(map(str.strip, column.values))):
        return column
    cells = map(plain, column.values)
    return column.recoded(None if isinstance(c, str) and not c.strip() else c for c in cells)


def plain(cell: Any) -> Any:
    if isinstance(cell, np.ndarray):
        return plain(cell.tolist()) if cell.dtype == object else cell.tolist()
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, float | Decimal):
        return None if math.isnan(cell) else float(cell)
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, dict):
        return {key: plain(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return list(map(plain, cell))
    if isinstance(cell, set | frozenset):
        return sorted(map(plain, cell), key=str)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
