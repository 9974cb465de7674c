"""Methods and policies side by side, on answers whose truth is known."""

from collections.abc import Callable
from dataclasses import dataclass, replace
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
    seeds: int = 3,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    """Each figure is a mean over `seeds` draws of the gold and of the order that people come in.

    `gold` tasks are set aside from `truth`, by default a tenth.
    """
    answers, truth, sampled = _scorable(kind, answers, truth)
    gold = min(MOST_GOLD, len(truth) // 10) if gold is None else gold
    if gold >= len(truth):
        raise CrowdqcError(
            f"{gold} gold tasks leave none of the {len(truth)} known tasks to score."
        )
    kind = kind.calibrated(answers.label.values)
    trials = [_Trial.drawn(kind, answers, truth, gold, seed) for seed in range(seeds)]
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
        try:
            runs = [t.policy(name, n) if table == "policy" else t.method(name, n) for t in trials]
        except CrowdqcError:
            # A named method may need what these answers lack, such as reported confidence.
            if table == "policy" or name == plain:
                raise
            continue
        tables[table].setdefault(name, []).append(Point(n, *map(mean, zip(*runs, strict=True))))
    return Comparison(
        tasks=len(truth) - gold,
        gold=gold,
        sampled=sampled,
        seeds=seeds,
        baseline_name=baseline_name,
        baseline=tables["method"][plain][overlaps.index(overlap)],
        crowdqc=next(point for point in tables["policy"]["auto"] if point.budget == budget),
        policies=tables["policy"] | {baseline_name: tables["method"][plain]},
        methods=tables["method"],
    )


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
class _Trial:
    kind: Kind
    answers: Answers
    gold: Gold
    scored: Gold
    seed: int

    @classmethod
    def drawn(cls, kind: Kind, answers: Answers, truth: Gold, gold: int, seed: int) -> "_Trial":
        order = np.random.default_rng(seed).permutation(len(truth)).tolist()
        known, scored = (
            {task: truth[task] for task in part} for part in (order[:gold], order[gold:])
        )
        return cls(kind, answers, known, scored, seed)

    def policy(self, name: str, per_task: float) -> tuple[float, float]:
        budget = round(per_task * len(self.scored))
        outcome = replay(self.kind, self.answers, self.gold, STRATEGIES[name], budget, self.seed)
        return outcome.spent / len(self.scored), share_right(self.kind, outcome.labels, self.scored)

    def method(self, name: str, overlap: float) -> tuple[float, float]:
        task = self.answers.task
        shuffled = np.lexsort((np.random.default_rng([self.seed, 1]).random(len(task)), task))
        early = np.arange(len(task)) - np.searchsorted(task, task) < overlap
        bought = self.answers.take(np.sort(shuffled[early & ~np.isin(task, list(self.gold))]))
        labels = dict(enumerate(replace(self.kind, method=name).aggregate(bought, {}).labels))
        return len(bought) / len(self.scored), share_right(self.kind, labels, self.scored)
