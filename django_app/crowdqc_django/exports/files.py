"""A download whose text is made while it is sent."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from crowdqc_plugin.formats.writing import STYLES, table_chunks

TABLES = ("csv", "jsonl")
_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl", "json": "application/json"}


class File(NamedTuple):
    stem: str
    extension: str
    chunks: Iterator[str]

    def response(self) -> StreamingHttpResponse:
        name = f"{self.stem}.{self.extension}"
        return StreamingHttpResponse(
            (chunk.encode(errors="backslashreplace") for chunk in self.chunks),
            content_type=f"{_TYPES[self.extension]}; charset=utf-8",
            headers={
                "Content-Disposition": content_disposition_header(True, name),
                "Cache-Control": "private, no-store",
            },
        )


def table(stem: str, style: str, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> File:
    return File(stem, style, table_chunks(names, rows, STYLES[f".{style}"]))
