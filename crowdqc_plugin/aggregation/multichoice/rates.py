"""Each person's miss and false-alarm rates, by expectation maximisation.

Every option of every task is a two-class problem in the manner of Dawid and Skene (1979).
A person's rates hold for all options, so the rare options show how seldom people invent,
and a lone tick on a common option reads as the others' miss. Only options that someone
ticked are stored; the rest of a task's options are pooled.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from crowdqc_plugin.aggregation.convergence import Settled, settle
from crowdqc_plugin.aggregation.tallies import shrunk, total
from crowdqc_plugin.answers import Answers, Flags, Floats, Ints

UNCLEAR = 0.05
"""For each time an option is there, how often it is so unclear that people tick it at random."""


@dataclass(frozen=True)
class Ticks:
    """A cell is an option on a task that someone ticked or that gold holds."""

    answers: Answers
    options: int
    is_gold: Flags
    """For each task."""
    task: Ints
    option: Ints
    gold: Floats
    """The last three are for each cell. This one is 1 or 0 on a gold task, and else NaN."""
    row: Ints
    cell: Ints
    """The last two are for each tick."""


@dataclass(frozen=True)
class Rates:
    hit: Floats
    alarm: Floats
    """The last two are for each person."""
    prior: Floats
    """For each option."""

    @property
    def silence(self) -> Floats:
        """What each person adds to an option's log odds by leaving it unticked."""
        weight: Floats = np.log1p(-self.hit) - np.log1p(-self.alarm)
        return weight

    @property
    def tick(self) -> Floats:
        """What a tick adds beyond that."""
        weight: Floats = logit(self.hit) - logit(self.alarm)
        return weight


@dataclass(frozen=True)
class Belief:
    odds: Floats
    """For each cell, the log odds that the option is there."""
    quiet: Floats
    """For each task, the sum of its voters' `Rates.silence`."""
    unticked: Floats
    usual: Floats
    """For each task, how many options have no cell, and their mean prior odds."""


def infer(ticks: Ticks, rates: Rates) -> Belief:
    answers, tasks = ticks.answers, len(ticks.is_gold)
    quiet = total(answers.task, rates.silence[answers.worker], tasks)
    loud = total(ticks.cell, rates.tick[answers.worker[ticks.row]], len(ticks.task))
    odds = rates.prior / (1 - rates.prior)
    unticked = ticks.options - total(ticks.task, None, tasks)
    left = np.maximum(odds.sum() - total(ticks.task, odds[ticks.option], tasks), 0)
    cells = np.log(odds)[ticks.option] + quiet[ticks.task] + loud
    return Belief(cells, quiet, unticked, left / np.maximum(unticked, 1))


def chances(ticks: Ticks, rates: Rates, belief: Belief) -> Floats:
    """For each cell, the chance that the option is there, allowing for unclear ones."""
    answers, alarm = ticks.answers, rates.alarm[ticks.answers.worker]
    absent = np.log1p(-rates.prior)[ticks.option]
    absent += total(answers.task, np.log1p(-alarm), len(ticks.is_gold))[ticks.task]
    absent += total(ticks.cell, logit(alarm)[ticks.row], len(ticks.task))
    clear = absent + np.logaddexp(0, belief.odds)
    coin_tosses = answers.votes()[ticks.task] * np.log(0.5)
    unclear = expit(np.log(UNCLEAR * rates.prior)[ticks.option] + coin_tosses - clear)
    chance: Floats = (1 - unclear) * expit(belief.odds) + unclear / 2
    return chance


def fit_rates(ticks: Ticks) -> Settled[Rates]:
    people, tasks = len(ticks.answers.workers), np.count_nonzero(ticks.answers.votes())
    start = Rates(
        hit=np.full(people, 0.85),
        alarm=np.full(people, _usual_alarm(ticks)),
        prior=np.minimum((total(ticks.option, None, ticks.options) + 0.5) / (tasks + 2), 0.5),
    )
    return settle(
        lambda rates: _update(ticks, rates),
        start,
        lambda rates: np.concatenate([rates.hit, rates.alarm, rates.prior]),
        tolerance=1e-4,
    )


def _usual_alarm(ticks: Ticks) -> float:
    """One false tick in ten answers, however many options there are."""
    return 0.1 / max(2, ticks.options)


def _update(ticks: Ticks, rates: Rates) -> Rates:
    answers, options = ticks.answers, ticks.options
    tasks, people, votes = len(answers.tasks), len(answers.workers), answers.votes()
    belief = infer(ticks, rates)
    there = np.where(np.isnan(ticks.gold), expit(belief.odds), ticks.gold)
    scale = np.exp(belief.quiet) * (~ticks.is_gold & (votes > 0))
    scale /= 1 + scale * belief.usual
    present = total(ticks.task, there, tasks) + belief.unticked * belief.usual * scale

    # One answer alone says nothing about the person who gave it.
    heard = ((votes > 1) | ticks.is_gold)[answers.task]
    ticker, counted = answers.worker[ticks.row], heard[ticks.row]
    hits = total(ticker, there[ticks.cell] * counted, people)
    false = total(ticker, counted, people) - hits
    met = total(answers.worker, present[answers.task] * heard, people)
    not_met = total(answers.worker, heard, people) * options - met
    alarm = shrunk(false, not_met, _usual_alarm(ticks), weight=5 * max(2, options))
    alarm = np.clip(alarm, 1e-9, 0.98)
    hit = np.clip(shrunk(hits, met, usual=0.85, weight=10), alarm, 0.99)

    missed = scale.sum() - total(ticks.option, scale[ticks.task], options)
    found = total(ticks.option, there, options) + missed * rates.prior / (1 - rates.prior)
    seen = np.full(options, float(np.count_nonzero(votes + ticks.is_gold)))
    return Rates(hit, alarm, np.clip(shrunk(found, seen, usual=0.25, weight=4), 1e-9, 0.95))
