"""What a model of spans or regions finds, and the chance that a whole list of marks is right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import betainc

from crowdqc_plugin.aggregation.regions.arrays import sums
from crowdqc_plugin.aggregation.regions.marks import Marks
from crowdqc_plugin.answers import Flags, Floats, Ints

MARKS_PER_SLIP = 5
"""A list matches the truth with one mistake for each full five true marks."""


class Risks(NamedTuple):
    """Possible mistakes: the list that each is in, and its chance."""

    owner: Ints
    chance: Floats

    @classmethod
    def of_counts(cls, owner: Ints, expected: Floats) -> Self:
        """From expected numbers of mistakes, which may be above 1."""
        parts = np.ceil(expected).astype(int)
        return cls(owner.repeat(parts), (expected / np.maximum(parts, 1)).repeat(parts))

    @classmethod
    def of_unseen(cls, expected: Floats) -> Self:
        """From each task's expected number of things that nobody marked."""
        return cls(np.arange(len(expected)), -np.expm1(-expected))

    def joined(self, other: "Risks") -> Self:
        return type(self)(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def within_slips(self, true_marks: Ints) -> Floats:
        """For each list, the chance that it has no more mistakes than it is allowed.

        Where some are allowed, their number is taken as a binomial of equal mean and variance.
        """
        count, allowed = len(true_marks), true_marks // MARKS_PER_SLIP
        chance = np.clip(self.chance, 0, 1 - 1e-12)
        flawless = np.exp(sums(self.owner, np.log1p(-chance), count))
        mean = sums(self.owner, chance, count)
        rate = sums(self.owner, chance**2, count) / np.maximum(mean, 1e-300)
        spare = mean / np.maximum(rate, 1e-300) - allowed
        few = betainc(np.maximum(spare, 1e-12), allowed + 1, 1 - rate)
        return np.where(allowed == 0, flawless, np.where(spare > 0, few, 1))


@dataclass(frozen=True)
class Findings:
    things: list[dict[str, Any]]
    """The marks of the consensus, on all tasks."""
    task: Ints
    right: Floats
    """For each thing, the chance that it is real and placed within the tolerance."""
    lacking: Risks
    """What the consensus may have left out, by task."""
    splits: Ints
    """The task of each question on which the people are evenly split."""
    marks: Marks
    member: Ints
    """For each mark, the thing that it is of, or -1."""
    mark_right: Floats
    """For each mark, the chance that it is right as the other people tell."""
    missed: Risks
    """What each answer may have left out as the other people tell, by row."""
    warnings: Sequence[str] = ()


def is_even(support: Ints, voters: Ints, chance: Floats) -> Flags:
    """Half of the people say so, and their records do not settle it."""
    even: Flags = (2 * support == voters) & (abs(chance - 0.5) < 0.4)
    return even


def majority_chance(support: Ints, voters: Ints) -> Floats:
    """The chance that most of a large crowd would say so, from a flat prior."""
    chance: Floats = betainc(voters - support + 1, support + 1, 0.5)
    return chance.round(12)
