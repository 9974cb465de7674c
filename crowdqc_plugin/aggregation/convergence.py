"""Repeat an update until its result stops moving."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from crowdqc_plugin.answers import Floats

State = TypeVar("State")


@dataclass(frozen=True)
class Settled(Generic[State]):
    state: State
    rounds: int
    converged: bool

    @property
    def warnings(self) -> list[str]:
        """For `Consensus.warnings`."""
        if self.converged:
            return []
        return [f"The fit had not settled after {self.rounds} rounds, so results are approximate."]


def settle(
    step: Callable[[State], State],
    state: State,
    watch: Callable[[State], Floats] = np.asarray,
    tolerance: float = 1e-6,
    most_rounds: int = 500,
    in_total: bool = False,
) -> Settled[State]:
    """Apply `step` until no number in `watch(state)` moves by `tolerance`.

    A state that is one array needs no `watch`. `step` must not change its argument in place.
    With `in_total` the moves are added up, so that one slow number in millions holds up nothing.
    """
    before = watch(state)
    for rounds in range(1, most_rounds + 1):
        state = step(state)
        after = watch(state)
        moves = np.abs(after - before)
        if (moves.sum() if in_total else moves.max(initial=0)) < tolerance:
            return Settled(state, rounds, converged=True)
        before = after
    return Settled(state, most_rounds, converged=False)
