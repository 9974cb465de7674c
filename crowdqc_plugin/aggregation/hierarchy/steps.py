"""The steps model (Otani, Baba and Kashima, 2015): an answer is a walk down a tree of classes.

At each step a person either knows the way or picks a branch as often as the crowd does, and
after a wrong turn knows nothing more. Only branches that someone took on a task are stored,
so the cost does not depend on the size of the tree.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.groups import leaders
from crowdqc_plugin.aggregation.tallies import highest, pair_up, shrunk, total
from crowdqc_plugin.answers import Answers, Flags, Floats, Ints

LOOKALIKE = 1 / 3
"""Mistakes fall on a few lookalikes, so two of them coincide at least this often."""
HARD_SHARE, HARD_SKILL = 0.15, 0.5
"""On this share of tasks people know this much less. A split vote is a sign of such a task."""


@dataclass(frozen=True)
class Level:
    """One step down, as the branches that were taken on each task."""

    branch: Ints
    """For each answer."""
    fork: Ints
    """For each branch, its branch one level up; at the first level, its task."""
    prior: Floats
    untaken: Floats
    """For each fork, the prior chance of the branches that nobody took."""
    luck: Floats
    """For each answer, the chance of taking its branch without knowing."""


@dataclass(frozen=True)
class Walks:
    best: Ints
    """For each task, a row that gave its likeliest path, or -1."""
    tied: Flags
    reach: Floats
    """Answers by levels: the chance that the truth follows the answer this far."""
    credit: Floats
    """The same, as the task's other answers tell."""
    skill: Floats
    warnings: list[str]


def levels_of(task: Ints, tasks: int, nodes: Ints, share: Floats) -> list[Level]:
    """`nodes` has a path in each row; `share` is how often a node is picked among its siblings."""
    levels, above, forks = [], task, tasks
    for column in nodes.T:
        fork, node, branch = pair_up(above, column)
        luck = np.maximum(share[node], LOOKALIKE)
        taken, plausible = total(fork, share[node], forks), total(fork, luck, forks)
        untaken = np.maximum(1 - plausible, np.clip(1 - taken, 1e-300, LOOKALIKE))
        prior = share[node] / taken[fork] * (1 - untaken[fork])
        levels.append(Level(branch, fork, prior, untaken, luck[branch]))
        above, forks = branch, len(fork)
    return levels


def infer(levels: list[Level], task: Ints, knows: Floats) -> tuple[Floats, Floats]:
    """`Walks.reach`, and each task's log evidence. `knows` is answers by levels."""
    below: Floats = np.zeros(len(levels[-1].fork))
    turns = []
    for depth in reversed(range(len(levels))):
        level, sure = levels[depth], knows[:, depth]
        forks, above = len(level.untaken), levels[depth - 1].branch if depth else task
        votes = total(level.branch, np.log1p(sure / (1 - sure) / level.luck), len(level.fork))
        score = np.log(level.prior) + votes + below
        rest = np.log(level.untaken)
        top = np.maximum(highest(level.fork, score, forks), rest)
        weight = np.exp(score - top[level.fork])
        mass = total(level.fork, weight, forks) + np.exp(rest - top)
        turns.append((weight / mass[level.fork])[level.branch])
        below = top + np.log(mass) + total(above, np.log1p(-sure), forks)
    return np.cumprod(np.array(turns[::-1]), axis=0).T, below


def fit_steps(answers: Answers, nodes: Ints, share: Floats, graded: Floats) -> Walks:
    """`graded` is like `Walks.reach`: 1 or 0 on gold tasks, and NaN on the others."""
    task, worker, people = answers.task, answers.worker, len(answers.workers)
    levels = levels_of(task, len(answers.tasks), nodes, share)
    luck = np.array([level.luck for level in levels]).T
    golden = ~np.isnan(graded)
    telling = (golden | (answers.votes()[task] > 1)[:, None]) & (luck < 1)

    def step(skill: Floats) -> Floats:
        knows = np.broadcast_to(skill[worker, None], luck.shape)
        reach = np.where(golden, graded, infer(levels, task, knows)[0])
        knew = reach * knows / (knows + (1 - knows) * luck) * telling
        tried = telling[:, 0] + (reach[:, :-1] * telling[:, 1:]).sum(axis=1)
        hits, trials = total(worker, knew.sum(axis=1), people), total(worker, tried, people)
        return np.clip(shrunk(hits, trials, usual=0.7, weight=5), 0.01, 0.99)

    start: Floats = np.full(people, 0.7)
    fit = settle(step, start, tolerance=1e-4)
    knows = np.broadcast_to(fit.state[worker, None], luck.shape)
    easy, for_easy = infer(levels, task, knows)
    hard, for_hard = infer(levels, task, knows * HARD_SKILL)
    is_hard = expit(for_hard - for_easy + np.log(HARD_SHARE / (1 - HARD_SHARE)))[task, None]
    easy, hard = easy * (1 - is_hard), hard * is_hard
    others = _without_own(easy, 1 - is_hard, knows, luck)
    others += _without_own(hard, is_hard, knows * HARD_SKILL, luck)
    reach = easy + hard
    best, tied = likeliest(task, len(answers.tasks), levels[-1].branch, reach[:, -1])
    return Walks(best, tied, reach, others[:, 1:] / others[:, :1], fit.state, fit.warnings)


def likeliest(task: Ints, tasks: int, label: Ints, score: Floats) -> tuple[Ints, Flags]:
    """For each task a row with its best label, or -1. Of tied labels the lowest code wins."""
    owner, _, cell = pair_up(task, label)
    row = np.empty(len(owner), np.intp)
    row[cell] = np.arange(len(cell))
    best, tied = leaders(owner, score[row], tasks)
    return np.append(row, -1)[best], tied


def _without_own(reach: Floats, whole: Floats, knows: Floats, luck: Floats) -> Floats:
    """Divide each answer's own likelihood out of its reach. The first column is the total."""
    ones = np.ones_like(whole)
    exactly = np.maximum(np.hstack([whole, reach]) - np.hstack([reach, 0 * ones]), 0)
    followed = np.cumprod(np.hstack([ones, knows / luck + 1 - knows]), axis=1)
    weights = exactly / (followed * np.hstack([1 - knows, ones]))
    return np.cumsum(weights[:, ::-1], axis=1)[:, ::-1]
