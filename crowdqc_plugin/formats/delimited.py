"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from crowdqc_plugin.answers import Column
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats import limits
from crowdqc_plugin.formats.files import File
from crowdqc_plugin.formats.grids import encode_rows, tidy_sheet
from crowdqc_plugin.formats.headers import ROWS_SEARCHED, header_row, known_headers
from crowdqc_plugin.formats.sheets import Sheet

SEPARATORS = ",;\t|"
SAMPLE = limits.MB
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))


def read_delimited(file: File, named: Sequence[str]) -> Sheet:
    limits.refuse_past(limits.TABLE_BYTES, file.size, "bytes", file.name)
    with file.text() as text:
        separator, above = _separator_and_header(text.read(SAMPLE), named)
        text.seek(0)
        rows = _rows(file, text, separator)
        header = next(islice(rows, above, None), [])
        columns = None
        if file.size > SAMPLE and file.codec == "utf-8-sig":
            columns = _read_quickly(file, separator, above + 1, len(header))
        columns = columns or encode_rows(rows, file.name)
    return replace(tidy_sheet(file.name, header, columns, above + 2), semicolons=separator == ";")


def _separator_and_header(sample: str, named: Sequence[str]) -> tuple[str, int]:
    """The separator that gives the most familiar header and, after that, the most even rows."""
    hint = _EXCEL_HINT.match(sample)
    readings = []
    for separator in hint[1] if hint else SEPARATORS:
        rows = list(islice(_reader(io.StringIO(sample), separator, False), ROWS_SEARCHED))
        if hint:
            rows[0] = []
        above = header_row(rows, named)
        width = len(rows[above])
        even = sum(len(row) == width for row in rows[above:])
        merit = (width > 1, known_headers(rows[above], named), even, width)
        readings.append((merit, separator, above))
    return max(readings, key=lambda reading: reading[0])[1:]


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def _rows(file: File, text: io.TextIOWrapper, separator: str) -> Iterator[list[str]]:
    number = 0
    try:
        for number, row in enumerate(_reader(text, separator, True), 1):
            if not number % 10_000:
                file.report_progress(text)
            yield row
    except csv.Error as error:
        cause = (
            f"a cell is longer than the limit of {limits.RECORD_BYTES:,} characters"
            if "limit" in str(error)
            else "a cell opens with a quote and does not end with one. Close it, and double "
            "any quote inside"
        )
        raise CrowdqcError(f"{file.name}, row {number + 1}: {cause}.") from error


def _read_quickly(file: File, separator: str, skip: int, width: int) -> list[Column] | None:
    """Arrow is several times faster, and can be trusted with even rows that have no quotes."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    from crowdqc_plugin.formats.arrow import arrow_column

    with file.open() as stream:
        data = stream.read()
    if b'"' in data or not 0 < width <= limits.COLUMNS:
        return None
    names = list(map(str, range(width)))
    with suppress(pa.ArrowException, ValueError):
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(skip_rows=skip, column_names=names, block_size=32 * limits.MB),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
            ),
        )
        return [arrow_column(column) for column in table.columns]
    return None
