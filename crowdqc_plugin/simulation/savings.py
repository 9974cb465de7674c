"""What a budget would have bought, judged from answers that have no ground truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdqc_plugin.answers import Answers, Gold
from crowdqc_plugin.assessment import assess
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.simulation.replay import (
    is_replayable,
    only_tasks,
    replay,
    sample_tasks,
    share_right,
)

SAMPLED_ANSWERS = 3000
SAMPLED_FREE_ANSWERS = 1000
"""For kinds that match within a tolerance, such as text, whose fits are many times slower."""
FEWEST_TASKS = 10
_BUDGETS = (1.5, 2, 3, 5)
_BURST = 0.3


class Step(NamedTuple):
    labels: int
    """For the whole project, gold included."""
    labels_per_task: float
    agreement: float
    """The share of tasks whose label matches the consensus of all the answers."""


@dataclass(frozen=True)
class Savings:
    labels_bought: int
    """The answers that the project really has."""
    labels_needed: int
    """The answers that `rules` would have bought with no cap."""
    agreement: float
    """How often those give the same label as all the answers. It is not accuracy."""
    curve: Sequence[Step]
    """Smaller budgets, cheapest first, and last the run with no cap."""
    tasks: int
    sampled_tasks: int

    @property
    def share_saved(self) -> float:
        return max(0, 1 - self.labels_needed / self.labels_bought)


def estimate_savings(kind: Kind, answers: Answers, gold: Gold, rules: Rules) -> Savings | None:
    """Replay a sample of the tasks under `rules`, and scale what was bought to the project.

    None where a replay can tell nothing: too few tasks were answered more than once, or the kind
    has no single answer for each person and task.
    """
    votes = answers.votes()
    votes[list(gold)] = 0
    if (votes > 1).sum() < FEWEST_TASKS or not is_replayable(kind, answers):
        return None
    tasks, kind = np.flatnonzero(votes), kind.calibrated(answers.label.values)
    most = SAMPLED_ANSWERS if kind.tolerance_help is None else SAMPLED_FREE_ANSWERS
    chosen = sample_tasks(answers, tasks, most)
    scale = len(tasks) / len(chosen)
    tests = np.array(sorted(gold), np.intp)
    tests = sample_tasks(answers, tests, round(int(answers.votes()[tests].sum()) / scale))
    part, part_gold = only_tasks(answers, gold, np.union1d(chosen, tests))
    full = assess(kind, part, part_gold, rules).consensus.labels
    reference = {t: [x] for t, x in enumerate(full) if x is not None and t not in part_gold}
    if not reference:
        return None

    def step(budget: int | None) -> Step:
        outcome = replay(kind, part, part_gold, rules, budget, burst=_BURST)
        labels = min(len(answers), round(outcome.spent * scale))
        return Step(labels, labels / len(tasks), share_right(kind, outcome.labels, reference))

    last = step(None)
    capped = [step(round(n * len(chosen))) for n in _BUDGETS if n < 0.9 * last.labels_per_task]
    curve = [*(point for point in capped if point.labels < last.labels), last]
    return Savings(len(answers), last.labels, last.agreement, curve, len(tasks), len(chosen))
