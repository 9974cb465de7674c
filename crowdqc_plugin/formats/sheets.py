"""A table that knows where each of its cells came from, so that messages can say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from crowdqc_plugin.answers import Column, Flags, Ints
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.names import folded
from crowdqc_plugin.formats.notes import listed


@dataclass(frozen=True, eq=False)
class Sheet(Mapping[str, Column]):
    name: str
    columns: Mapping[str, Column]
    rows: Ints | None = None
    """Each row's number in the file. None counts from 1."""
    unit: str = "row"
    headers: Mapping[str, str | Column] = field(default_factory=dict)
    """What the file calls a column that was renamed, or each cell's own column."""
    repeated: frozenset[str] = frozenset()
    """Folded headers that the file has more than once."""
    semicolons: bool = False
    parsed: bool = False
    """Whether `label` already holds canonical labels."""

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def height(self) -> int:
        return max(map(len, self.columns.values()), default=0)

    @property
    def row_numbers(self) -> Ints:
        return np.arange(1, self.height + 1) if self.rows is None else self.rows

    def where(self, row: int, column: str | None = None) -> str:
        place = f"{self.name}, {self.unit} {row + 1 if self.rows is None else self.rows[row]}"
        if column is None:
            return place
        header = self.headers.get(column, column)
        name = header if isinstance(header, str) else header.values[header.codes[row]]
        return f"{place}, column {name}"

    def where_value(self, column: str, code: int) -> str:
        """The first cell that holds one of a column's values."""
        return self.where(int(np.argmax(self[column].codes == code)), column)

    def find(self, name: str) -> str | None:
        """The header that is `name` but for case and spaces."""
        found = [header for header in self if folded(header) == folded(name)]
        if folded(name) in self.repeated or (len(found) > 1 and name not in found):
            raise CrowdqcError(f"{self.name}: more than one column is named {name}. Rename one.")
        return name if name in found else next(iter(found), None)

    def require(self, name: str) -> str:
        header = self.find(name)
        if header is None:
            raise CrowdqcError(f"{self.name}: no column is named {name}. It has {listed(self)}.")
        return header

    def starting(self, prefix: str) -> list[str]:
        return [header for header in self if header.casefold().startswith(prefix.casefold())]

    def select(self, roles: Mapping[str, str | Column | None]) -> Self:
        """New columns, each given as one of this sheet's headers, as a column, or as absent."""
        given = {role: c for role, c in roles.items() if c is not None}
        columns = {role: self[c] if isinstance(c, str) else c for role, c in given.items()}
        headers = {r: self.headers.get(c, c) for r, c in given.items() if isinstance(c, str)}
        return replace(self, columns=columns, headers=headers, repeated=frozenset())

    def take(self, rows: Ints | Flags) -> Self:
        columns = {name: column.take(rows).compact() for name, column in self.items()}
        headers = {n: h if isinstance(h, str) else h.take(rows) for n, h in self.headers.items()}
        return replace(self, columns=columns, headers=headers, rows=self.row_numbers[rows])

    def filled(self) -> Flags:
        """Which rows hold anything."""
        filled = np.zeros(self.height, bool)
        for column in self.values():
            filled |= column.codes >= 0
        return filled


def stacked(columns: Sequence[Column]) -> Column:
    """One column below another."""
    starts = np.cumsum([0, *(len(column.values) for column in columns)]).tolist()
    codes = [np.where(c.codes < 0, -1, c.codes + n) for c, n in zip(columns, starts, strict=False)]
    values = [value for column in columns for value in column.values]
    return Column(np.concatenate(codes), values).recoded(values)


def combined(columns: Sequence[Column]) -> Column:
    """A tuple of each row's cells, or a blank where all are blank."""
    key: Ints = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        key = key * (len(column.values) + 1) + column.codes + 1
        _, first, key = np.unique(key, return_index=True, return_inverse=True)
    rows = list(zip(*(column.take(first).cells() for column in columns), strict=True))
    if rows and all(cell is None for cell in rows[0]):
        return Column(key - 1, rows[1:])
    return Column(key, rows)
