"""Winners and tail chances within many small groups at once."""

import numpy as np
from scipy.special import betainc

from crowdqc_plugin.aggregation.tallies import highest, shown
from crowdqc_plugin.answers import Flags, Floats, Ints

_DIGITS = 8  # Scores that differ only by the order of a sum are equal.


def leaders(group: Ints, score: Floats, groups: int) -> tuple[Ints, Flags]:
    """The member with the top score in each group (-1 if empty), and whether it is tied.

    Of tied members the first leads.
    """
    top = highest(group, score, groups)
    level = np.flatnonzero(score >= top[group] - 10.0**-_DIGITS)
    led, first, sharing = np.unique(group[level], return_index=True, return_counts=True)
    leader, tied = np.full(groups, -1), np.zeros(groups, bool)
    leader[led], tied[led] = level[first], sharing > 1
    return leader, tied


def rivals(group: Ints, score: Floats, groups: int) -> Ints:
    """For each member, the best of the others in its group; -1 if it is alone."""
    first = leaders(group, score, groups)[0][group]
    leads = first == np.arange(len(group))
    second = leaders(group, np.where(leads, -np.inf, score), groups)[0][group]
    return np.where(leads, np.where(second == first, -1, second), first)


def chance_within(group: Ints, risk: Floats, allowed: Floats) -> Floats:
    """For each group, the chance that at most `allowed` of its independent risks come true.

    Uses the binomial of the same mean and variance, which is exact for equal risks.
    """
    mean, squares = (np.bincount(group, r, len(allowed)) + 1e-12 for r in (risk, risk**2))
    each = np.clip(squares / mean, 1e-12, 1)
    limit = np.floor(allowed + 1e-9)
    spare = mean / each - limit
    chance: Floats = np.where(
        spare > 1e-6, betainc(np.maximum(spare, 1e-6), limit + 1, 1 - each), 1
    )
    return chance


def reported(values: Floats, known: Flags | bool = True) -> list[float | None]:
    """A column for output, blank where the value is not known."""
    return shown(np.where(known, values, np.nan))
