"""Named columns as rows, from a file's table, a DataFrame or a dict of lists."""

from collections.abc import Sequence
from typing import Any

from crowdqc_plugin.answers import Column
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.frames import plain
from crowdqc_plugin.formats.names import folded, name_key
from crowdqc_plugin.formats.notes import listed

_MEANINGS = dict.fromkeys(("1", "yes", "y", "true"), True) | dict.fromkeys(
    ("0", "no", "n", "false"), False
)


def rows_of(
    table: Any, what: str, needed: Sequence[str], optional: Sequence[str] = ()
) -> list[tuple[str, ...]]:
    """Each cell as text, and "" where it is blank. Only `optional` columns may have blanks."""
    headers = {folded(str(header)): header for header in table}
    if missing := [name for name in needed if name not in headers]:
        raise CrowdqcError(
            f"The {what} have no column named {' or '.join(missing)}. They have {listed(table)}."
        )
    columns = {
        name: _texts(table[headers[name]]) for name in (*needed, *optional) if name in headers
    }
    blank = [""] * len(columns[needed[0]])
    rows = list(zip(*(columns.get(name, blank) for name in (*needed, *optional)), strict=True))
    for number, row in enumerate(rows, 1):
        if any(row) and "" in row[: len(needed)]:
            raise CrowdqcError(f"Row {number} of the {what} has no {needed[row.index('')]}.")
    return list(filter(any, rows))


def yes_or_no(cell: str, what: str) -> bool:
    if cell.casefold() not in _MEANINGS:
        raise CrowdqcError(f"{what} must be yes or no (or 1 or 0), not {cell!r}.")
    return _MEANINGS[cell.casefold()]


def _texts(cells: Any) -> list[str]:
    column = cells if isinstance(cells, Column) else Column.of(map(plain, cells))
    texts = [*map(name_key, column.values), ""]
    return [texts[code] for code in column.codes.tolist()]
