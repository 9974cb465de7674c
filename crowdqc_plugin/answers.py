"""The typed inputs of every method: encoded columns, and the votes on one question."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]

Label: TypeAlias = Any
"""One answer as plain JSON data, in the shape that its kind defines."""

Gold: TypeAlias = Mapping[int, Sequence[Label]]
"""The accepted labels of each gold task, by task code. The first is the main one."""


@dataclass(frozen=True)
class Column:
    """A column that stores repeated values once: row i holds `values[codes[i]]`.

    A blank cell has the code -1.
    """

    codes: Ints
    values: Sequence[Any]

    @classmethod
    def of(cls, cells: Iterable[Any]) -> Self:
        """Encode cells, of which None is blank. Lists and dicts are stored once for each row."""
        values: list[Any] = []
        known: dict[Hashable, int] = {None: -1}

        def code(cell: Any) -> int:
            if isinstance(cell, list | dict):
                values.append(cell)
                return len(values) - 1
            if cell not in known:
                known[cell] = len(values)
                values.append(cell)
            return known[cell]

        return cls(np.fromiter(map(code, cells), np.int32), values)

    def __len__(self) -> int:
        return len(self.codes)

    def cells(self) -> list[Any]:
        lookup = [*self.values, None]
        return [lookup[code] for code in self.codes.tolist()]

    def take(self, rows: Ints | Flags) -> Self:
        return replace(self, codes=self.codes[rows])

    def recoded(self, values: Iterable[Any]) -> Self:
        """With each value replaced by its counterpart. Equal ones merge, and None is blank."""
        new = self.of(values)
        return replace(new, codes=np.append(new.codes, np.int32(-1))[self.codes])

    def compact(self) -> Self:
        """Without the values that no row holds, and the others in order of first use."""
        first = np.full(len(self.values) + 1, len(self))
        np.minimum.at(first, self.codes, np.arange(len(self)))
        used = np.argsort(first[:-1])[: np.count_nonzero(first[:-1] < len(self))]
        codes = np.full(len(first), -1, np.int32)
        codes[used] = np.arange(len(used))
        return replace(
            self, codes=codes[self.codes], values=[self.values[i] for i in used.tolist()]
        )


Table: TypeAlias = Mapping[str, Column]


@dataclass(frozen=True)
class Answers:
    """The votes on one question, one row each, sorted by task code and then worker code.

    `tasks` and `workers` give the name behind each code, and may list some that have no vote.
    `label` has no blanks. `confidence` is self-reported, and NaN where it was not.
    """

    tasks: Sequence[Any]
    workers: Sequence[Any]
    task: Ints
    worker: Ints
    label: Column
    confidence: Floats | None = None
    seconds: Floats | None = None
    started: Floats | None = None
    submitted: Floats | None = None
    """Both in seconds since 1970, and NaN where the source does not say."""

    def __len__(self) -> int:
        return len(self.task)

    def take(self, rows: Ints | Flags) -> Self:
        """Some of the rows, with every code unchanged."""
        return replace(
            self,
            task=self.task[rows],
            worker=self.worker[rows],
            label=self.label.take(rows),
            confidence=None if self.confidence is None else self.confidence[rows],
            seconds=None if self.seconds is None else self.seconds[rows],
            started=None if self.started is None else self.started[rows],
            submitted=None if self.submitted is None else self.submitted[rows],
        )

    def in_order(self) -> Self:
        """The same rows in the order that methods expect."""
        key = self.task.astype(np.int64) * len(self.workers) + self.worker
        return self.take(np.argsort(key, kind="stable"))

    def votes(self) -> Ints:
        """How many rows each task has."""
        return np.bincount(self.task, minlength=len(self.tasks))

    def rows_by_task(self) -> list[range]:
        ends = np.cumsum(self.votes()).tolist()
        return [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]
