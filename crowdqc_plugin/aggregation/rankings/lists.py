"""Ranked lists as flat arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from crowdqc_plugin.aggregation.tallies import codes_of, pair_up, total
from crowdqc_plugin.answers import Answers, Flags, Floats, Gold, Ints

MOST_STRIDES = 8


@dataclass(frozen=True)
class Lists:
    """An entry is one place in one answer. A cell is one item of one task."""

    answers: Answers
    names: list[Any]
    length: Ints
    """For each answer."""
    row: Ints
    place: Ints
    cell: Ints
    """The last three are for each entry."""
    task: Ints
    item: Ints
    gold: Floats
    """The last three are for each cell. This one is its place in gold, or NaN."""

    @classmethod
    def of(cls, answers: Answers, gold: Gold) -> Self:
        given = answers.label.cells()
        index = codes_of(chain.from_iterable(given))
        length = np.fromiter(map(len, given), np.intp)
        row, place = spread_out(length)
        listed = np.fromiter(map(index.__getitem__, chain.from_iterable(given)), np.intp)
        task, item, cell = pair_up(answers.task[row], listed)
        names, held = list(index), np.full(len(task), np.nan)
        places = {code: {name: at for at, name in enumerate(gold[code][0])} for code in gold}
        for at in np.flatnonzero(np.isin(task, list(gold))).tolist():
            held[at] = places[int(task[at])].get(names[item[at]], np.nan)
        return cls(answers, names, length, row, place, cell, task, item, held)

    @cached_property
    def sizes(self) -> Ints:
        """How many items each task has."""
        return np.bincount(self.task, minlength=len(self.answers.tasks))

    def per_answer(self, values: Floats | Flags) -> Floats:
        return total(self.row, values, len(self.length))

    def per_cell(self, values: Floats | None) -> Floats:
        return total(self.cell, values, len(self.task))

    def centred(self, values: Floats) -> Floats:
        """Entries' values, less the mean of their answer."""
        return values - (self.per_answer(values) / self.length)[self.row]

    def order(self, score: Floats) -> Ints:
        """The cells by task and then by rising score. Equal scores keep the order of the names."""
        order: Ints = np.lexsort((score.round(9), self.task))
        return order

    def places(self, score: Floats) -> Floats:
        """Each cell's place in its task, by rising score."""
        places = np.empty(len(score))
        places[self.order(score)] = spread_out(self.sizes)[1]
        return places


def spread_out(lengths: Ints) -> tuple[Ints, Ints]:
    """For lists laid end to end: the list and the place of each entry."""
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) - (np.cumsum(lengths) - lengths)[owner]


def some_pairs(lengths: Ints) -> Iterator[tuple[Ints, Ints, Ints, Floats]]:
    """Batches of pairs within lists laid end to end, in time linear in their length.

    Each batch is the list, the earlier entry, the later entry, and how many pairs it stands for.
    Lists of up to 17 give every pair, and longer ones an even sample of the distances.
    """
    owner, place = spread_out(lengths)
    size = lengths[owner]
    strides = np.minimum(size // 2, MOST_STRIDES)
    for turn in range(int(strides.max(initial=0))):
        at = np.flatnonzero(strides > turn)
        each = (size[at] // 2) / strides[at]
        stride = ((turn + 0.5) * each).astype(np.intp) + 1
        other = at - place[at] + (place[at] + stride) % size[at]
        # Half way round a list, each pair is met from both its ends.
        weight = each / (1 + (2 * stride == size[at]))
        yield owner[at], np.minimum(at, other), np.maximum(at, other), weight
