"""What every choice method takes and gives: votes as class codes, and chances for cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from crowdqc_plugin.aggregation.choices.cells import TIE, Cells, Grid, Shortlist
from crowdqc_plugin.answers import Answers, Flags, Floats, Gold, Ints, Label

MOST_GRID_CLASSES = 100
SMALL_ARRAY = 4_000_000
"""An array of this many numbers is affordable however few the answers are."""


def _no_codes() -> Ints:
    return np.zeros(0, np.intp)


@dataclass(frozen=True)
class Ballots:
    task: Ints
    """In rising order."""
    worker: Ints
    label: Ints
    tasks: int
    workers: int
    width: int
    """How many classes an answer could have been; at least two."""
    classes: Sequence[Label] = ()
    gold_task: Ints = field(default_factory=_no_codes)
    gold_label: Ints = field(default_factory=_no_codes)
    """With `gold_task`, one row for each accepted label."""
    confidence: Floats | None = None
    open_set: bool = False
    """Whether to list only the classes named on each task, even if all would fit."""

    @classmethod
    def of(cls, answers: Answers, gold: Gold, known: Sequence[Label]) -> Self:
        accepted = [(task, label) for task, labels in gold.items() for label in labels]
        names = {*known, *answers.label.values, *(label for _, label in accepted)}
        classes = sorted(names, key=lambda name: (str(name), type(name).__name__))
        index = {label: code for code, label in enumerate(classes)}
        recode = np.array([index[value] for value in answers.label.values], np.int32)
        return cls(
            answers.task,
            answers.worker.astype(np.intp, copy=False),
            recode[answers.label.codes],
            len(answers.tasks),
            len(answers.workers),
            max(2, len(classes)),
            classes,
            np.array([task for task, _ in accepted], np.intp),
            np.array([index[label] for _, label in accepted], np.intp),
            answers.confidence,
        )

    def __len__(self) -> int:
        return len(self.task)

    @property
    def has_short_list(self) -> bool:
        """Whether a number for each task and class is affordable."""
        few = self.width <= MOST_GRID_CLASSES
        room = max(SMALL_ARRAY, 10 * self.tasks, 4 * len(self))
        return few and not self.open_set and self.tasks * self.width <= room

    @cached_property
    def cells(self) -> Cells:
        matrices_fit = self.workers * self.width**2 <= max(SMALL_ARRAY, 4 * self.workers, len(self))
        if self.has_short_list and matrices_fit:
            return Grid(self.task, self.label, self.tasks, self.width)
        task, label = np.r_[self.task, self.gold_task], np.r_[self.label, self.gold_label]
        return Shortlist(task, label, self.tasks, self.width, len(self))

    @cached_property
    def votes(self) -> Ints:
        return np.bincount(self.task, minlength=self.tasks)

    @cached_property
    def accepted(self) -> Ints:
        """The cells of gold's labels."""
        return np.unique(self.cells.find(self.gold_task, self.gold_label))

    @cached_property
    def is_gold(self) -> Flags:
        return np.bincount(self.gold_task, minlength=self.tasks) > 0

    @cached_property
    def gold_cells(self) -> Ints:
        """All the cells of gold tasks."""
        return np.flatnonzero(self.is_gold[self.cells.task]) if len(self.accepted) else _no_codes()

    @cached_property
    def checked(self) -> Flags:
        """The tasks that tell something about the people who answered them."""
        return self.votes + self.is_gold > 1

    @cached_property
    def records(self) -> Floats:
        """How many of each person's answers are on `checked` tasks."""
        return self.by_worker(self.checked[self.task].astype(float))

    def clamped(self, chances: Floats) -> Floats:
        """`chances` with each gold task certain to be one of its accepted labels."""
        if not len(self.accepted):
            return chances
        mass, task = chances[self.accepted] + 1e-12, self.cells.task[self.accepted]
        known = chances.copy()
        known[self.gold_cells] = 0
        known[self.accepted] = mass / np.bincount(task, mass)[task]
        return known

    def right(self, chances: Floats) -> Floats:
        """Each answer's chance of being right. On gold, any accepted label is."""
        if len(self.accepted):
            chances = self.clamped(chances)
            chances[self.accepted] = 1
        return chances[self.cells.of_answer]

    def held_to(self, chances: Floats, limit: Floats) -> Floats:
        """`chances` mixed with an even guess until no class is above its task's `limit`."""
        cells, even = self.cells, 1 / self.width
        top = cells.reduce(np.maximum, chances * (cells.label >= 0))
        kept = np.divide(limit - even, top - even, out=np.ones(self.tasks), where=top > limit + TIE)
        share = cells.spread(kept)
        return share * chances + (1 - share) * even * cells.stands_for

    def vote_shares(self) -> Floats:
        return self.cells.shares(self.cells.tally())

    def by_worker(self, values: Floats | None = None) -> Floats:
        return np.bincount(self.worker, values, self.workers).astype(float, copy=False)

    def by_task(self, values: Floats) -> Floats:
        return np.bincount(self.task, values, self.tasks).astype(float, copy=False)

    def vote_weight(self, accuracy: Floats) -> Floats:
        """The log odds that a vote adds to its class, if mistakes fall evenly on the others."""
        return np.log(accuracy / (1 - accuracy) * float(self.width - 1))


@dataclass(frozen=True)
class Estimate:
    chances: Floats
    """For each of the ballots' cells."""
    worker_details: Mapping[str, Floats | Ints] = field(default_factory=dict)
    task_details: Mapping[str, Floats] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    credit: Floats | None = None
    """Where the method has a better measure than `skill.credit`."""
    tied: Flags | None = None
    """Tasks that count as ties although one class is ahead."""
    state: Any = None
