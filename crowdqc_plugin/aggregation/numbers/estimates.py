"""Numbers that people estimate: each person has a bias and a precision, and may go wild."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, stdtr

from crowdqc_plugin.aggregation.convergence import Settled, settle
from crowdqc_plugin.aggregation.numbers.agreement import agreement
from crowdqc_plugin.aggregation.tallies import MOST_SAY, SHARED, medians, shrunk, total
from crowdqc_plugin.answers import Answers, Flags, Floats

TASK_PRIOR, BIAS_PRIOR, NOISE_PRIOR = 4, 10, 30
"""How many answers it takes to half believe a task's spread, a person's bias and their noise."""
CLOSE, PRECISE = 0.1, 0.1
"""A crowd is precise if its agreement within `CLOSE` is at least `PRECISE`."""
GUESS_WIDTH, BLUNDER_WIDTH = 0.6, 5
"""A wild answer is a Cauchy draw. In a precise crowd a mere guess stands out as one. In a vague
crowd it looks like an honest answer, and only a blunder far outside the data does."""
SEARCH_ROUNDS = 12
"""For this long, a task on which nobody agrees may jump to another of its answers."""
HONEST_EXTREMES = 0.01
"""The share of answers from erratic people that `_levelled` takes for honest."""


@dataclass(frozen=True)
class Readings:
    """Answers on a scale where the data spreads about 1 around 0."""

    answers: Answers
    value: Floats
    gold: Floats
    """For each task; NaN where there is none."""

    @cached_property
    def telling(self) -> Flags:
        """Which answers can be compared with something."""
        compared: Flags = (self.answers.votes() > 1) | ~np.isnan(self.gold)
        return compared[self.answers.task]


@dataclass(frozen=True)
class Outlook:
    """What is settled before the fit."""

    if_wild: Floats
    """The log density of each answer, were it wild."""
    guess: float
    """The prior for `Fit.usual`."""
    least: float
    """The least variance by which wildness is judged, so that in a vague crowd a pile of zeros
    cannot make every high answer wild."""


@dataclass(frozen=True)
class Fit:
    centre: Floats
    spread: Floats
    """The last two are for each task: its value, and the variance of a usual answer to it."""
    bias: Floats
    noise: Floats
    wild: Floats
    """The last three are for each person. `noise` multiplies `spread`."""
    tame: Floats
    pull: Floats
    """For each answer, the chance that it is not wild, and its share in `centre`."""
    usual: float
    """The variance of a usual answer to a usual task."""
    precise: bool

    def reach(self, answers: Answers) -> Floats:
        """What multiplies each answer's bias. A vague crowd shows none where it all agrees."""
        reach: Floats = np.sqrt(self.spread / self.usual)[answers.task]
        return np.ones_like(reach) if self.precise else reach


def fit_estimates(readings: Readings, allowed: float) -> Settled[Fit]:
    """Where there is little to go on, people are taken to be off by about `allowed`."""
    answers, value = readings.answers, readings.value
    tasks, people = len(answers.tasks), len(answers.workers)
    centre = np.nan_to_num(_or(readings.gold, medians(answers.task, value, tasks)))
    errors = np.abs(value - centre[answers.task])[readings.telling]
    guess = max(allowed / 2, 1e-6) ** 2
    # Of three answers one is the median, so only a high quantile sees the spread at all.
    rough = np.quantile(errors, 0.8, method="lower") / 1.28 if len(errors) else 0
    precise = agreement(answers.task, value, CLOSE) >= PRECISE
    rough, width = (min(rough, CLOSE), GUESS_WIDTH) if precise else (rough, BLUNDER_WIDTH)
    if_wild = -np.log(np.pi * width * (1 + (value / width) ** 2))
    outlook = Outlook(if_wild, guess, least=0 if precise else (2 * rough) ** 2)
    usual = float(rough**2 + guess / (len(errors) + 1))
    ones = np.ones(people)
    start = Fit(
        centre,
        np.full(tasks, usual),
        0 * ones,
        ones,
        0.02 * ones,
        0 * value + 1,
        0 * value,
        usual,
        precise,
    )
    for _ in range(SEARCH_ROUNDS):
        start = _update(readings, start, outlook, searching=True)
    fit = settle(
        lambda fit: _update(readings, fit, outlook, searching=False),
        start,
        lambda fit: np.concatenate([fit.bias, fit.wild, [np.sqrt(fit.usual)]]),
        tolerance=3e-4,
    )
    return replace(fit, state=_levelled(readings, fit.state, sane=12 * np.sqrt(usual)))


def _update(readings: Readings, fit: Fit, outlook: Outlook, searching: bool) -> Fit:
    answers, telling = readings.answers, readings.telling
    task, worker, tasks, people = answers.task, answers.worker, len(fit.centre), len(fit.bias)
    reach, bias, noise = fit.reach(answers), fit.bias[worker], fit.noise[worker]
    value = readings.value - bias * reach
    variance = np.maximum((fit.spread[task] + fit.usual) / 2 * noise, outlook.least)
    miss = (value - fit.centre[task]) ** 2 / variance / np.maximum(1 - fit.pull, 0.3)
    if_tame = -(miss + np.log(2 * np.pi * variance)) / 2
    tame = expit(if_tame - outlook.if_wild - logit(fit.wild)[worker])
    weight = _weights(readings, fit, tame, searching)
    mass = np.maximum(total(task, weight, tasks), 1e-300)
    centre = _or(readings.gold, total(task, weight * value, tasks) / mass)
    error = value - centre[task]

    # An answer pulls the centre toward itself, so it tells that much less about its own error.
    pull = weight / mass[task] * np.isnan(readings.gold)[task]
    freedom = tame * (1 - pull)
    squares = tame * error**2
    on_task, told = total(task, squares / noise, tasks), total(task, freedom, tasks)
    # A task that is all blunders must not widen every other.
    usual = float(
        (np.minimum(on_task, 25 * fit.usual * told).sum() + outlook.guess) / (told.sum() + 1)
    )
    spread = (on_task + TASK_PRIOR * usual) / (told + TASK_PRIOR)
    own = total(worker, freedom, people)
    noises = (total(worker, squares / spread[task], people) + NOISE_PRIOR) / (own + NOISE_PRIOR)
    noises /= np.exp(own @ np.log(noises) / (own.sum() + 1))
    biases = total(worker, tame * error / reach + freedom * bias, people) / (own + BIAS_PRIOR)
    strays, seen = total(worker, (1 - tame) * telling, people), total(worker, telling, people)
    wild = np.clip(shrunk(strays, seen, usual=0.02, weight=10), 1e-3, 0.98)
    return Fit(centre, spread, biases, noises, wild, tame, pull, usual, fit.precise)


def _weights(readings: Readings, fit: Fit, tame: Floats, searching: bool) -> Floats:
    """By precision where answers agree. Where none do, the most reliable person's prevails."""
    task, worker, tasks = readings.answers.task, readings.answers.worker, len(fit.centre)
    agreed = np.clip(2 * (total(task, tame, tasks) - 1.2), 0, 1)[task] if searching else 1 - 1e-4
    odds = (1 - fit.wild) / fit.wild / fit.noise
    claim = np.maximum(odds[worker] / (1 + (readings.value / 4) ** 2), 1e-30) ** 4
    alone = claim / total(task, claim, tasks)[task]
    weights: Floats = agreed * tame / fit.noise[worker] + (1 - agreed) * alone
    return weights


def _levelled(readings: Readings, fit: Fit, sane: float) -> Fit:
    """Undo a drift from the crowd's mean that is larger than the doubt about a task.

    Where those who guess high also scatter most, weighing by precision drags every task down.
    """
    answers = readings.answers
    error, width = readings.value - fit.centre[answers.task], np.sqrt(fit.spread)
    counts = ((np.abs(error) < sane) & readings.telling) * 1.0
    if not counts.any():
        return fit
    # Every crowd has a few honest extremes. More than that are guessers, and count no more.
    erratic = ((fit.noise > 10) | (fit.wild > 0.5))[answers.worker]
    counts[erratic] *= min(1, HONEST_EXTREMES * counts.sum() / max(1, counts[erratic].sum()))
    drift = counts @ error / (counts @ width[answers.task])
    doubt = 1 / np.maximum(total(answers.task, fit.tame / fit.noise[answers.worker], len(width)), 1)
    share = np.maximum(1 - (doubt / max(drift**2, 1e-12)) ** 2, 0)
    return replace(fit, centre=fit.centre + share * drift * width)


def chance_between(
    readings: Readings, fit: Fit, low: Floats, high: Floats, leave_out: bool = False
) -> Floats:
    """The chance that the truth lies between two bounds for each task.

    With `leave_out`, the bounds are for each answer, and the task's other answers judge.
    """
    answers, tasks = readings.answers, len(fit.centre)
    task, worker = answers.task, answers.worker
    value = readings.value - fit.bias[worker] * fit.reach(answers)
    weight = fit.tame / fit.noise[worker]
    mean = total(task, weight * value, tasks) / np.maximum(total(task, weight, tasks), 1e-300)
    error = value - mean[task]
    # Answers that were set aside as wild might be the right ones.
    say = np.clip(-logit(fit.wild), 0, MOST_SAY)[worker] * (2 * fit.tame - 1)
    parts = np.array([weight, weight * error, weight * error**2, fit.tame, say])
    sums = np.array([total(task, part, tasks) for part in parts])
    mass, pull, squares, count, lead = sums[:, task] - parts if leave_out else sums
    mass = np.maximum(mass, 1e-6)
    centre = (fit.centre[task] if leave_out else fit.centre) + pull / mass
    freedom = TASK_PRIOR + np.maximum(count - 1, 0)
    spread = (np.maximum(squares - pull**2 / mass, 0) + TASK_PRIOR * fit.usual) / freedom
    shared = np.maximum(SHARED * spread, _shared_error(readings, fit, mean, sums[0]))
    doubt = np.sqrt((1 - SHARED) * spread / mass + shared)
    inside = stdtr(freedom, (high - centre) / doubt) - stdtr(freedom, (low - centre) / doubt)
    chance: Floats = inside * expit(lead)
    return chance


def _shared_error(readings: Readings, fit: Fit, mean: Floats, mass: Floats) -> float:
    """The variance of errors that a task's voters share, which only gold can reveal."""
    known = ~np.isnan(readings.gold) & (mass > 0.5)
    excess = (mean - readings.gold)[known] ** 2 - fit.spread[known] / mass[known]
    # The largest is left out, so that one mistyped gold number does not put all in doubt.
    return max(0.0, float(np.sort(excess)[:-1].sum()) / (len(excess) + 2))


def _or(first: Floats, second: Floats) -> Floats:
    return np.where(np.isnan(first), second, first)
