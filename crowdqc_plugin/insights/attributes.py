"""From a lead's table with a row for each person to the attributes of a study."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import Notes, listed
from crowdqc_plugin.formats.numbers import with_decimal_points
from crowdqc_plugin.formats.sheets import Sheet

_PERSON_HEADERS = ("worker", "email", "annotator", "person", "user")


def read_attributes(
    sheet: Sheet,
    workers: Sequence[Any],
    names: Mapping[Any, str],
    notes: Notes,
    decimal: str | None = None,
) -> dict[str, list[Any]]:
    """Each column's value for each worker, whom a row gives by id or by name."""
    who = next(filter(None, map(sheet.find, _PERSON_HEADERS)), None)
    if who is None or len(sheet) < 2:
        raise CrowdqcError(
            f"{sheet.name} needs a column named worker or email, and one for each attribute. "
            f"It has {listed(sheet)}."
        )
    codes = {names[w].casefold(): code for code, w in enumerate(workers) if w in names}
    codes |= {name_key(worker): code for code, worker in enumerate(workers)}
    row_of: dict[int, int] = {}
    unknown = []
    for row, cell in enumerate(sheet[who].cells()):
        key = "" if cell is None else name_key(cell)
        code = codes.get(key, codes.get(key.casefold()))
        if code is None:
            unknown.append(key or "a blank")
        elif row_of.setdefault(code, row) != row:
            raise CrowdqcError(f"{sheet.where(row, who)}: {key} already has a row.")
    if not row_of:
        known = listed((names.get(worker, worker) for worker in workers), 3)
        raise CrowdqcError(f"{sheet.name} names nobody who answered, such as {known}.")
    if unknown:
        notes.warn(f"{sheet.name} names people who gave no answer: {listed(unknown)}.")
    columns = {header: _values(sheet, header, decimal) for header in sheet if header != who}
    return {
        header: [cells[row_of[code]] if code in row_of else None for code in range(len(workers))]
        for header, cells in columns.items()
    }


def _values(sheet: Sheet, header: str, decimal: str | None) -> list[Any]:
    """Numbers if every cell is one, and otherwise text."""
    cells = with_decimal_points(sheet, header, decimal).cells()
    with suppress(ValueError):
        return [None if cell is None else float(str(cell)) for cell in cells]
    return [None if cell is None else str(cell) for cell in sheet[header].cells()]
