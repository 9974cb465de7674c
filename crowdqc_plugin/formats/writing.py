"""Tables out, as CSV or JSON Lines."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TextIO, TypeAlias

import numpy as np
import orjson

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.results import Columns

Style: TypeAlias = Literal["csv", "tsv", "jsonl", "json"]

STYLES: dict[str, Style] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
}
_FORMULA = re.compile(r"'*\s*[=+\-@]|[\t\r]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NEEDS_CARE = re.compile(r'[",;\t\r\n=+\-@]')
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def style_of(path: Path) -> Style:
    if path.suffix.lower() not in STYLES and path.suffix:
        raise CrowdqcError(f"Cannot write {path}: end its name with {', '.join(STYLES)}.")
    return STYLES.get(path.suffix.lower(), "csv")


def table_chunks(
    names: Sequence[str], rows: Iterable[Sequence[Any]], style: Style
) -> Iterator[str]:
    """The text of a table in pieces, taking rows as they come. It suits a streamed response."""
    remaining = iter(rows)
    batches = iter(lambda: list(islice(remaining, 2000)), [])
    if style in ("csv", "tsv"):
        yield _csv_lines([names], style)
        yield from (_csv_lines(batch, style) for batch in batches)
        return
    objects = ([_json(dict(zip(names, row, strict=True))) for row in batch] for batch in batches)
    if style == "jsonl":
        yield from ("\n".join(batch) + "\n" for batch in objects)
    else:
        yield "["
        yield from (("," if n else "") + "\n" + ",\n".join(b) for n, b in enumerate(objects))
        yield "\n]\n"


def write_stream(stream: TextIO, columns: Columns, style: Style) -> None:
    rows = zip(*columns.values(), strict=True)
    stream.writelines(table_chunks(list(columns), rows, style))


def write_table(path: Path, columns: Columns) -> None:
    """By the path's extension. A failure leaves any earlier file as it was."""
    style = style_of(path)
    with replacing(path) as stream:
        write_stream(stream, columns, style)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A text file that takes the place of `path` only if the block ends well."""
    in_place = path.exists() and not path.is_file()  # A pipe or a device cannot be replaced.
    target = path.resolve()
    draft = path if in_place else target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            if not in_place and target.exists():
                draft.chmod(target.stat().st_mode)
            yield stream
        if not in_place:
            draft.replace(target)
    except OSError as error:
        raise CrowdqcError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if not in_place and draft.exists():
            draft.unlink()


def _csv_lines(rows: Sequence[Sequence[Any]], style: Style) -> str:
    columns = map(_csv_column, zip(*rows, strict=True))
    join = "\t".join if style == "tsv" else ",".join
    return "\n".join(map(join, zip(*columns, strict=True))) + "\n"


def _csv_column(cells: Sequence[Any]) -> Sequence[str]:
    """Most columns need neither quotes nor a guard, and one look at the whole shows it."""
    types = set(map(type, cells))
    if types <= {int, float, type(None)}:
        return _json(cells)[1:-1].replace("null", "").split(",")
    if types == {str} and not _NEEDS_CARE.search("".join(cells)):
        return cells
    return list(map(_csv_cell, cells))


def _csv_cell(cell: Any) -> str:
    if cell is None:
        return ""
    is_json = isinstance(cell, int | float | list | tuple | dict | np.ndarray | np.generic)
    text = _json(cell) if is_json and not isinstance(cell, str) else str(cell)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _json(value: Any) -> str:
    try:
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    except orjson.JSONEncodeError:  # It refuses huge integers and broken Unicode.
        return json.dumps(value, separators=(",", ":"), default=str)
