"""The outputs under review, and what a fit knows about them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from crowdqc_plugin.aggregation.tallies import total
from crowdqc_plugin.answers import Answers, Floats, Gold, Ints
from crowdqc_plugin.errors import CrowdqcError

Authors: TypeAlias = Mapping[Any, Iterable[Any]]
"""Who wrote an output for each task, by the task's name."""

_GOLD_LEAD = 1.0  # The best of four is expected this many standard deviations above the rest.


@dataclass(frozen=True)
class Outputs:
    """One row for each task and author, sorted by task code and then author code."""

    authors: Sequence[Any]
    tasks: int
    task: Ints
    author: Ints
    lead: Floats
    """A head start, in standard deviations, for an output that gold names as the best."""

    @classmethod
    def of(
        cls, answers: Answers, fields: Sequence[str], gold: Gold, written: Authors
    ) -> tuple[Self, Ints]:
        """The outputs, and for each of `fields` the output that each review names there."""
        if any(isinstance(label, dict) for accepted in gold.values() for label in accepted):
            raise CrowdqcError("Gold for reviews names a task's best author, and holds no review.")
        values = answers.label.values
        task_code = {name: code for code, name in enumerate(answers.tasks)}
        listed = [(task_code[t], a) for t, some in written.items() if t in task_code for a in some]
        names = {value[field] for value in values for field in fields}
        authors = sorted(names | {author for _, author in listed}, key=repr)
        code, size = {name: code for code, name in enumerate(authors)}, max(1, len(authors))

        named = np.array([[code[value[field]] for value in values] for field in fields], np.int64)
        reviewed = answers.task.astype(np.int64) * size + named[:, answers.label.codes]
        keys = np.union1d(reviewed, np.array([t * size + code[a] for t, a in listed], np.int64))
        best = [
            task * size + code[author]
            for task, accepted in gold.items()
            for author in accepted
            if author in code
        ]
        lead = np.isin(keys, best) * _GOLD_LEAD
        outputs = cls(authors, len(answers.tasks), keys // size, keys % size, lead)
        return outputs, np.searchsorted(keys, reviewed)

    def __len__(self) -> int:
        return len(self.task)

    def authors_of(self, outputs: Ints) -> list[Any]:
        return [self.authors[code] for code in self.author[outputs].tolist()]

    def by_author(self, values: Floats | None = None) -> Floats:
        return total(self.author, values, len(self.authors))

    def by_task(self, values: Floats | None = None) -> Floats:
        return total(self.task, values, self.tasks)


@dataclass(frozen=True)
class Scores:
    """What a method makes of the reviews, in its own unit."""

    quality: Floats
    ability: Floats
    """For each author."""
    reviewers: Mapping[str, Floats]
    """Columns with a value for each worker."""
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Posterior:
    """Scores with their uncertainty."""

    scores: Scores
    variance: Floats
    """Of each output's quality, as against the other outputs of its task."""
    noise: float
    """The variance of what a typical review shows."""
    credit: Floats
