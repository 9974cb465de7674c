"""Which side of each pair is truly better, from its own votes and the items' other pairs."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.pairwise.crowd_bt import meant
from crowdqc_plugin.aggregation.tallies import shrunk, total
from crowdqc_plugin.answers import Answers, Flags, Floats, Ints

CLOSE = 0.1
"""The share of pairs that are too close to call. A split vote is a sign of one."""
MOST_FROM_ELSEWHERE = 2
"""The most log odds that other pairs lend a side: preferences need not be transitive."""


@dataclass(frozen=True)
class Bouts:
    """A bout is one pair of items on one task."""

    answers: Answers
    task: Ints
    first: Ints
    second: Ints
    gold: Floats
    """The last four are for each bout. This one is like `side`, or NaN."""
    bout: Ints
    side: Floats
    """The last two are for each answer: 1 for the first item, -1 for the second, 0 for a draw."""

    def tally(self, values: Floats | Flags | None) -> Floats:
        return total(self.bout, values, len(self.task))


@dataclass(frozen=True)
class Verdicts:
    odds: Floats
    """For each bout, the log odds that the first item is the better."""
    chance: Floats
    """The same as a chance, allowing for pairs that are too close to call."""
    credit: Floats
    warnings: list[str]


def judge(bouts: Bouts, score: Floats, honesty: Floats) -> Verdicts:
    worker, people = bouts.answers.worker, len(bouts.answers.workers)
    prior, side, bout = _from_elsewhere(bouts, score, honesty), bouts.side, bouts.bout
    decided = side != 0
    golden = ~np.isnan(bouts.gold)
    telling = decided & ((bouts.tally(decided) > 1) | (prior != 0) | golden)[bout]
    trials = total(worker, telling, people)

    def odds_given(skill: Floats) -> Floats:
        return prior + bouts.tally(logit(skill)[worker] * side)

    def step(skill: Floats) -> Floats:
        right = np.where(
            golden[bout], bouts.gold[bout] == side, expit(odds_given(skill)[bout] * side)
        )
        hits = total(worker, right * telling, people)
        skill = shrunk(hits, trials, usual=0.85, weight=6)
        # A crowd that is mostly wrong would explain the votes as well, with every label reversed.
        lift = max(0, 0.55 - (skill @ trials + 0.55) / (trials.sum() + 1))
        return np.clip(skill + lift, 0.05, 0.99)

    start: Floats = np.full(people, 0.8)
    fit = settle(step, start, tolerance=1e-4)
    odds, say = odds_given(fit.state), logit(fit.state)[worker] * side
    # Against coin tosses: how much better a clear winner explains the votes.
    if_second = log_expit(-prior) + bouts.tally(log_expit(-say) + np.log(2))
    clear = expit(if_second + np.logaddexp(0, odds) - logit(CLOSE))
    credit = np.where(telling, expit((odds[bout] - say) * side), np.nan)
    return Verdicts(odds, clear * expit(odds) + (1 - clear) / 2, credit, fit.warnings)


def _from_elsewhere(bouts: Bouts, score: Floats, honesty: Floats) -> Floats:
    """Each bout's log odds by one Newton step for its two items that leaves the bout out."""
    wins = expit(score[bouts.first] - score[bouts.second])[bouts.bout]
    side = np.where(np.isnan(bouts.gold)[bouts.bout], bouts.side, bouts.gold[bouts.bout])
    honest = np.where(np.isnan(bouts.gold)[bouts.bout], honesty[bouts.answers.worker], 1)
    for_first, for_second = meant(wins, honest), 1 - meant(1 - wins, honest)
    push = bouts.tally(((1 + side) * for_first + (1 - side) * for_second) / 2 - wins)
    bend = np.tile(bouts.tally(wins * (1 - wins)), 2)
    item = np.append(bouts.first, bouts.second)
    pull = bend * score[item] + np.append(push, -push)
    precision = total(item, bend, len(score))[item] - bend + 0.25
    mean = (total(item, pull, len(score))[item] - pull) / precision
    gap = np.subtract(*mean.reshape(2, -1))
    doubt = np.add(*(1 / precision).reshape(2, -1))
    odds: Floats = np.clip(2 * gap / (1 + 2 * doubt), -MOST_FROM_ELSEWHERE, MOST_FROM_ELSEWHERE)
    return odds.round(9)
