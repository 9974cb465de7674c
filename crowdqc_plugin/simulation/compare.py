"""Methods and policies side by side, on answers whose truth is known."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil
from statistics import mean

import numpy as np

from crowdqc_plugin.answers import Answers, Gold
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.rules import POLICIES, Rules
from crowdqc_plugin.simulation.replay import (
    is_replayable,
    only_tasks,
    replay,
    sample_tasks,
    share_right,
)

MOST_ANSWERS = 20_000
"""Larger files are compared on a random sample of their tasks."""
MOST_GOLD = 100
SEEDS = 3
ENOUGH_ANSWERS = 6000
"""By default, a policy's replays stop once they have had this many answers to choose from."""
BUDGETS = (1, 2, 3, 5, 9)
STRATEGIES = {
    "auto": Rules(),
    "auto, selective": Rules(selective=True),
    **{policy: Rules(policy=policy) for policy in POLICIES if policy not in ("auto", "fixed")},
}


@dataclass(frozen=True)
class Point:
    budget: float
    """Labels for each task that could be bought."""
    cost: float
    """Labels for each task that were bought, gold included."""
    accuracy: float


@dataclass(frozen=True)
class Comparison:
    tasks: int
    """How many were scored, which leaves out gold."""
    gold: int
    sampled: bool
    seeds: int
    policy_seeds: int
    """How many of them each policy got at the budgets that are not in the headline."""
    baseline_name: str
    baseline: Point
    crowdqc: Point
    policies: dict[str, list[Point]]
    methods: dict[str, list[Point]]
    """Each at a fixed overlap, with no gold."""


def compare(
    kind: Kind,
    answers: Answers,
    truth: Gold,
    budget: float = 3,
    overlap: int = 5,
    gold: int | None = None,
    seeds: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    """Each figure is a mean over `seeds` draws of the gold and of the order that people come in.

    `gold` tasks are set aside from `truth`, by default a tenth.
    """
    trials, sampled = draw_trials(kind, answers, truth, gold, seeds or SEEDS)
    answers = trials[0].answers
    few = trials[: seeds or ceil(ENOUGH_ANSWERS / len(answers))]
    budgets = sorted({budget, *(n for n in BUDGETS if n <= answers.votes().mean())})
    plain = "majority" if "majority" in kind.methods else "auto"
    baseline_name = "majority vote" if plain == "majority" else "fixed overlap"
    jobs = [("policy", name, n) for name in STRATEGIES for n in budgets]
    overlaps = sorted({overlap, *(int(n) for n in budgets if n >= 1)})
    jobs += [("method", name, n) for name in kind.methods for n in overlaps]
    tables: dict[str, dict[str, list[Point]]] = {"policy": {}, "method": {}}
    for done, (table, name, n) in enumerate(jobs):
        progress(done, len(jobs))
        last = tables[table].get(name, [])[-1:]
        if table == "policy" and n != budget and last and last[0].cost < 0.95 * last[0].budget:
            continue  # It left a smaller budget unspent.
        used = trials if table == "method" or (name, n) == ("auto", budget) else few
        try:
            runs = [t.policy(name, n) if table == "policy" else t.method(name, n) for t in used]
        except CrowdqcError:
            # A named method may need what these answers lack, such as reported confidence.
            if table == "policy" or name == plain:
                raise
            continue
        tables[table].setdefault(name, []).append(Point(n, *map(mean, zip(*runs, strict=True))))
    return Comparison(
        tasks=len(trials[0].scored),
        gold=len(trials[0].gold),
        sampled=sampled,
        seeds=len(trials),
        policy_seeds=len(few),
        baseline_name=baseline_name,
        baseline=tables["method"][plain][overlaps.index(overlap)],
        crowdqc=next(point for point in tables["policy"]["auto"] if point.budget == budget),
        policies=tables["policy"] | {baseline_name: tables["method"][plain]},
        methods=tables["method"],
    )


def draw_trials(
    kind: Kind, answers: Answers, truth: Gold, gold: int | None, seeds: int
) -> tuple[list["Trial"], bool]:
    """A split into gold and scored tasks for each seed, and whether the tasks are only a sample."""
    answers, truth, sampled = _scorable(kind, answers, truth)
    gold = min(MOST_GOLD, len(truth) // 10) if gold is None else gold
    if gold >= len(truth):
        raise CrowdqcError(
            f"{gold} gold tasks leave none of the {len(truth)} known tasks to score."
        )
    kind = kind.calibrated(answers.label.values)
    return [Trial.drawn(kind, answers, truth, gold, seed) for seed in range(seeds)], sampled


def _scorable(kind: Kind, answers: Answers, truth: Gold) -> tuple[Answers, Gold, bool]:
    """The tasks that have both answers and a truth, and whether they are only a sample."""
    if not is_replayable(kind, answers):
        raise CrowdqcError(f"{kind.name} answers cannot be replayed: that takes one label a task.")
    tasks = np.intersect1d(answers.task, np.array(list(truth), np.intp))
    if not len(tasks):
        raise CrowdqcError("No task in the truth has an answer. Check that the task ids match.")
    chosen = sample_tasks(answers, tasks, MOST_ANSWERS)
    return *only_tasks(answers, truth, chosen), len(chosen) < len(tasks)


@dataclass(frozen=True)
class Trial:
    kind: Kind
    answers: Answers
    gold: Gold
    scored: Gold
    seed: int

    @classmethod
    def drawn(cls, kind: Kind, answers: Answers, truth: Gold, gold: int, seed: int) -> "Trial":
        order = np.random.default_rng(seed).permutation(len(truth)).tolist()
        known, scored = (
            {task: truth[task] for task in part} for part in (order[:gold], order[gold:])
        )
        return cls(kind, answers, known, scored, seed)

    def policy(self, name: str, per_task: float) -> tuple[float, float]:
        budget = round(per_task * len(self.scored))
        outcome = replay(self.kind, self.answers, self.gold, STRATEGIES[name], budget, self.seed)
        return outcome.spent / len(self.scored), share_right(self.kind, outcome.labels, self.scored)

    def at_overlap(self, overlap: float, draw: int = 0) -> Answers:
        """So many random answers to each scored task."""
        task = self.answers.task
        luck = np.random.default_rng([self.seed, 1 + draw]).random(len(task))
        shuffled = np.lexsort((luck, task))
        early = np.arange(len(task)) - np.searchsorted(task, task) < overlap
        return self.answers.take(np.sort(shuffled[early & ~np.isin(task, list(self.gold))]))

    def method(self, name: str, overlap: float) -> tuple[float, float]:
        bought = self.at_overlap(overlap)
        labels = dict(enumerate(replace(self.kind, method=name).aggregate(bought, {}).labels))
        return len(bought) / len(self.scored), share_right(self.kind, labels, self.scored)
