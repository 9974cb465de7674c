"""Every mark of every answer in flat arrays, with gold as further answers that nobody gave."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from crowdqc_plugin.answers import Answers, Column, Flags, Gold, Ints

PLACE_KEYS = ("item", "channel")
"""Marks are compared only where these are equal: on the same page, say."""


@dataclass(frozen=True)
class Marks:
    entries: Sequence[dict[str, Any]]
    row: Ints
    """The row of the answer that each is in. Gold has rows after the last answer's."""
    task: Ints
    worker: Ints
    """-1 for gold."""
    name: Column
    """Each mark's class: a tuple for several, and blank for none."""
    known: Flags
    """For each task, whether gold settles it. Gold that accepts several answers does not."""

    @classmethod
    def of(cls, answers: Answers, gold: Gold) -> Self:
        settled = [task for task, accepted in gold.items() if len(accepted) == 1]
        labels = [*answers.label.cells(), *(gold[task][0] for task in settled)]
        row = np.repeat(np.arange(len(labels)), np.fromiter(map(len, labels), int, len(labels)))
        entries = [mark for label in labels for mark in label]
        names = [class_key(mark) for mark in entries]
        classes = sorted(set(names) - {None}, key=repr)
        codes = {None: -1} | {name: code for code, name in enumerate(classes)}
        known = np.zeros(len(answers.tasks), bool)
        known[settled] = True
        return cls(
            entries,
            row,
            np.concatenate([answers.task, np.array(settled, int)])[row],
            np.concatenate([answers.worker, np.full(len(settled), -1)])[row],
            Column(np.array([codes[name] for name in names], int), classes),
            known,
        )

    def __len__(self) -> int:
        return len(self.row)

    @property
    def places(self) -> Ints:
        """A code that is shared by the marks on one page or channel of one task."""
        place = Column.of(map(place_key, self.entries))
        return self.task * (len(place.values) + 1) + place.codes + 1


def class_key(mark: dict[str, Any]) -> Hashable:
    name: Hashable = mark.get("label")
    return tuple(name) if isinstance(name, list) else name


def class_entry(key: Hashable) -> dict[str, Any]:
    """The part of a mark that has this `class_key`."""
    return {} if key is None else {"label": list(key) if isinstance(key, tuple) else key}


def place_key(mark: dict[str, Any]) -> Hashable:
    return tuple(map(mark.get, PLACE_KEYS)) if "item" in mark or "channel" in mark else None
