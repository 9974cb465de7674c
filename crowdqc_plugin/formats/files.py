"""A file on disk or in memory: what format it is, and its text."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Literal, TextIO, TypeAlias

import chardet

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats import limits
from crowdqc_plugin.formats.notes import Notes

Progress: TypeAlias = Callable[[int, int], None]
"""Called with the bytes read so far and the bytes in all."""

Format: TypeAlias = Literal["workbook", "parquet", "json", "delimited"]

HEAD_BYTES = 64 * limits.MB
_SIGNATURES: dict[bytes, Format] = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1": "parquet",
}
_JSON_START = re.compile(r'\s*(\[\s*([\[{\]]|$)|\{\s*["}])')


@dataclass
class File:
    name: str
    content: Path | bytes
    encoding: str | None = None
    notes: Notes = field(default_factory=Notes)
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if isinstance(self.content, Path) and not self.content.is_file():
            with self.open() as pipe:  # It can be read only once.
                self.content = pipe.read(limits.TABLE_BYTES + 1)
            limits.refuse_past(limits.TABLE_BYTES, self.size, "bytes or more", self.name)

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        content = self.content
        try:
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
                yield file
        except OSError as error:
            raise CrowdqcError(f"Cannot read {self.name}: {error.strerror or error}.") from error

    @cached_property
    def format(self) -> Format:
        """From the content, because names often mislead."""
        with self.open() as file:
            signature = file.read(4)
        if signature in _SIGNATURES:
            return _SIGNATURES[signature]
        with self.text() as text:
            start = text.read(4096)
        if "\0" in start:
            raise self._not_text()
        if not start.strip() and len(start) < 4096:
            raise CrowdqcError(f"{self.name} is empty.")
        named_json = self.name.lower().endswith((".json", ".jsonl")) and "{" in start
        return "json" if named_json or _JSON_START.match(start) else "delimited"

    @cached_property
    def codec(self) -> str:
        name = self.encoding or self._detected()
        try:
            b"a".decode(name, "ignore")
        except LookupError:
            raise CrowdqcError(f"{name!r} is not an encoding. Try utf-8 or cp1252.") from None
        codec = codecs.lookup(name).name
        if not self.encoding and not codec.startswith(("utf", "ascii")):
            self.notes.warn(f"{self.name} was read as {codec}. If that is wrong, give --encoding.")
        return "utf-8-sig" if codec in ("ascii", "utf-8") else codec

    def _detected(self) -> str:
        with self.open() as file:
            head = file.read(min(self.size, HEAD_BYTES))
        name = chardet.detect(head, max_bytes=max(1, len(head)))["encoding"]
        if name is None:
            raise self._not_text()
        return name

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        """With every line ending as a plain newline."""
        with self.open() as file:
            try:
                yield io.TextIOWrapper(file, self.codec)
            except UnicodeError as error:
                raise CrowdqcError(
                    f"{self.name} is not all {self.codec.removesuffix('-sig')} text ({error}). "
                    "Save it as UTF-8, or give --encoding."
                ) from error

    def report_progress(self, text: TextIO) -> None:
        if self.progress:
            self.progress(text.buffer.tell(), self.size)

    def _not_text(self) -> CrowdqcError:
        return CrowdqcError(
            f"{self.name} holds bytes that are not text, and is no workbook or Parquet file. "
            "If it is compressed, unpack it."
        )
