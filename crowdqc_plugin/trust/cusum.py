"""A cumulative-sum test on passes and misses, with its limit set from an exact risk.

Page, "Continuous inspection schemes" (1954), with the head start of Lucas and Crosier (1982).
Risks come from the Markov chain of Brook and Evans (1972).
"""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, log

import numpy as np

from crowdqc_plugin.answers import Floats

HORIZON = 100
"""Risks are stated over this many gold answers."""
FEWEST_MISSES = 3
HEAD_START = 0.45
"""Most guessers guess from the start, so a newcomer begins this far toward the limit."""
_RESOLUTION = 8


@dataclass(frozen=True)
class Cusum:
    """Evidence in whole points: a miss adds some, a pass takes some off, and it stays above 0."""

    miss: int
    hit: int
    limit: int

    @property
    def head_start(self) -> int:
        return min(int(HEAD_START * self.limit), self.limit - (FEWEST_MISSES - 1) * self.miss - 1)

    def progress(self, steps: Iterable[float], lean: float = 0) -> float:
        """The share of the way to the limit. `lean` is in points, and moves only the head start."""
        total = recent = 0.0
        for step in steps:
            total += step
            recent = max(0, recent + step)
        opening: float = self.limit - self.head_start
        opening -= min(max(lean, -self.head_start), opening / 5)
        return max(recent / self.limit, total / opening)

    def alarm_by(self, accuracy: float) -> Floats:
        """The chance of having reached the limit after each of `HORIZON` answers."""
        mass = np.zeros(self.limit)
        mass[self.head_start] = 1
        below = np.empty(HORIZON)
        for answer in range(HORIZON):
            passing, missing = mass * accuracy, mass * (1 - accuracy)
            mass = np.zeros(self.limit)
            mass[self.miss :] = missing[: -self.miss]
            mass[: -self.hit] += passing[self.hit :]
            mass[0] += passing[: self.hit].sum()
            below[answer] = mass.sum()
        return 1 - below


@lru_cache(maxsize=4096)
def design(good: float, bad: float, risk: float) -> Cusum:
    """The quickest test for accuracy `bad` that stops someone at `good` with at most `risk`."""
    miss, hit = log((1 - bad) / (1 - good)), log(good / bad)
    point = min(miss, hit) / _RESOLUTION
    steps = Cusum(round(miss / point), round(hit / point), 0)
    lowest = FEWEST_MISSES * steps.miss
    limits = range(lowest, lowest + ceil(1.2 * log(HORIZON / risk) / point))
    safe = bisect_left(
        limits, True, key=lambda limit: replace(steps, limit=limit).alarm_by(good)[-1] <= risk
    )
    return replace(steps, limit=lowest + safe)
