"""XLSX, XLS and ODS workbooks."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats import limits
from crowdqc_plugin.formats.files import File
from crowdqc_plugin.formats.frames import plain
from crowdqc_plugin.formats.grids import encode_rows, tidy_sheet
from crowdqc_plugin.formats.headers import ROWS_SEARCHED, header_row, known_headers
from crowdqc_plugin.formats.names import folded
from crowdqc_plugin.formats.notes import listed
from crowdqc_plugin.formats.sheets import Sheet

_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})([0-9]{1,9})"')


def read_workbook(file: File, named: Sequence[str], wanted: str | None) -> Sheet:
    with file.open() as stream:
        try:
            _check_size(stream, file.name)
            book = CalamineWorkbook.from_filelike(stream)
            title = _chosen(book, file, named, wanted)
            rows = _cells(book.get_sheet_by_name(title, load_merged_cells=True))
        except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise CrowdqcError(f"{file.name} cannot be opened as a workbook: {error}.") from error
    name = f"{file.name}, sheet {title}" if len(book.sheet_names) > 1 else file.name
    if not rows:
        raise CrowdqcError(f"{name} is empty.")
    above = header_row(rows[:ROWS_SEARCHED], named)
    columns = [c.recoded(map(_typed, c.values)) for c in encode_rows(rows[above + 1 :], name)]
    return tidy_sheet(name, list(map(_typed, rows[above])), columns, above + 2)


def _check_size(stream: BinaryIO, name: str) -> None:
    """A small file can unpack to a huge one, and one stray cell makes a huge grid."""
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            size = sum(part.file_size for part in archive.infolist())
            limits.refuse_past(limits.TABLE_BYTES, size, "bytes unpacked", name)
            for part in (n for n in archive.namelist() if n.startswith("xl/worksheets/")):
                with archive.open(part) as xml:
                    last = _LAST_CELL.search(xml.read(4096))
                if last:
                    width = sum((c - 64) * 26**i for i, c in enumerate(reversed(last[1])))
                    unit = f"cells up to {(last[1] + last[2]).decode()}"
                    limits.refuse_past(limits.WORKBOOK_CELLS, width * int(last[2]), unit, name)
    stream.seek(0)


def _chosen(book: CalamineWorkbook, file: File, named: Sequence[str], wanted: str | None) -> str:
    """The sheet that was asked for, or the one that looks most like a table of answers."""
    if wanted:
        for title in book.sheet_names:
            if folded(title) == folded(wanted):
                return title
        raise CrowdqcError(f"{file.name} has no sheet {wanted}. It has {listed(book.sheet_names)}.")
    titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(titles) <= 1:
        return (titles or book.sheet_names)[0]
    merit = {}
    for title in titles:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        rows = sheet.to_python(nrows=ROWS_SEARCHED)
        known = max((known_headers(row, named) for row in rows), default=0)
        merit[title] = (len(rows) > 1 and len(rows[0]) > 1, known)
    best = [title for title in titles if merit[title] == max(merit.values())]
    if len(best) > 1:
        raise CrowdqcError(
            f"{file.name}: the table could be on any of the sheets {listed(best)}. "
            "Name one with --sheet."
        )
    file.notes.warn(f"{file.name} has several sheets, and {best[0]} was read.")
    return best[0]


def _cells(sheet: Any) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False) if sheet.height else []
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # A task's id is often merged down its answers.
            if left < len(row):
                row[left] = rows[top][left]
    return rows


def _typed(cell: Any) -> Any:
    """A workbook stores 12 as 12.0, and keeps only 15 digits of it."""
    whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
    return int(cell) if whole else plain(cell)
