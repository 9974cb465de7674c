"""Which of the things that somebody marked are real, from how often each person misses or invents.

A task has many spots, most of them empty. Each person marks a real thing with one chance and an
empty spot with another: the two-class model of Dawid and Skene (1979), with the spots that nobody
marked counted in. Some real things are faint and some empty spots deceive, for everyone alike.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.regions.arrays import ranges, sums
from crowdqc_plugin.aggregation.regions.findings import Risks, majority_chance
from crowdqc_plugin.answers import Answers, Floats, Ints

SPOTS = 20
"""Spots on a task for each mark in its average answer. The fewer, the more mistakes coincide."""

# The sorts of spot: a faint, an ordinary and a plain thing; a blank spot and a deceptive one.
SIDE = np.array([0, 0, 0, 1, 1])
SHARE = np.array([1 / 3, 1 / 3, 1 / 3, 0.985, 0.015])
LOG_ODDS = np.array([-1.25, 0, 1.25, 0, 4])
BY_SIDE = np.eye(2)[SIDE]

PRIOR_SIDES = np.array([0.5 / SPOTS, 1 - 0.5 / SPOTS])
PRIOR_RATES = np.array([0.9, 0.02 / SPOTS])
STRENGTH = np.array([5, 5 * SPOTS])
"""How many spots the crowd's rates count for in a person's, and the priors in the crowd's."""


@dataclass(frozen=True)
class Sightings:
    """Who marked which thing. Gold's marks are not listed."""

    answers: Answers
    row: Ints
    thing: Ints
    task: Ints
    """Of each thing."""
    truth: Ints
    """For each thing: 1 if gold has it, 0 if gold lacks it, and -1 without gold."""
    known: Ints
    """The tasks that gold settles."""

    @cached_property
    def support(self) -> Ints:
        return np.bincount(self.thing, minlength=len(self.task))

    @cached_property
    def voters(self) -> Ints:
        return self.answers.votes()[self.task]

    def absences(self, things: Ints) -> tuple[Ints, Ints]:
        """Each pair of one of these things and an answer on its task that lacks it."""
        votes = self.answers.votes()
        at, row = ranges((np.cumsum(votes) - votes)[self.task[things]], self.voters[things])
        rows = len(self.answers)
        absent = ~np.isin(things[at] * rows + row, self.thing * rows + self.row)
        return things[at[absent]], row[absent]


@dataclass(frozen=True)
class Detection:
    real: Floats
    """For each thing, the chance that it is real."""
    unseen: Floats
    """For each task, how many real things nobody marked, on average."""
    mark_real: Floats
    """For each mark, the chance that its thing is real as the other people tell."""
    missed: Risks
    warnings: list[str]


def detect_by_majority(seen: Sightings) -> Detection:
    support, voters = seen.support, seen.voters
    thing, row = seen.absences(np.flatnonzero(4 * support > voters))
    votes = seen.answers.votes()
    return Detection(
        majority_chance(support, voters),
        majority_chance(0 * votes, votes),
        majority_chance(support - 1, voters - 1)[seen.thing],
        Risks(row, majority_chance(support[thing], voters[thing] - 1)),
        [],
    )


def detect(seen: Sightings) -> Detection:
    model = _Model(seen)
    start = _State(np.tile(PRIOR_RATES, (len(seen.answers.workers), 1)), PRIOR_SIDES[SIDE] * SHARE)
    fit = settle(model.step, start, lambda state: np.append(*state), 1e-4, 300)
    things, blanks = model.log_chances(fit.state)
    rates, real = _rates(fit.state), _real(things)
    thing, row = seen.absences(np.flatnonzero(real > 1e-4))
    return Detection(
        real,
        _real(blanks) * model.unmarked,
        _real(things[seen.thing] - np.log(rates)[model.worker]),
        Risks(row, _real(things[thing] - np.log1p(-rates)[seen.answers.worker[row]])),
        fit.warnings,
    )


class _State(NamedTuple):
    people: Floats
    """Each person's chance of marking an ordinary thing, and a blank spot."""
    shares: Floats
    """Of each sort of spot."""


class _Model:
    def __init__(self, seen: Sightings) -> None:
        answers, count = seen.answers, len(seen.answers.tasks)
        self.seen, self.worker = seen, answers.worker[seen.row]
        votes = answers.votes()
        average = np.bincount(answers.task[seen.row], minlength=count) / np.maximum(votes, 1)
        marked = np.bincount(seen.task, minlength=count)
        self.unmarked = np.maximum(SPOTS * (average + 1) - marked, 1)
        # A lone answer says nothing about its author, unless gold checks it.
        self.telling = votes > 1
        self.telling[seen.known] = True
        self.ruled_out = np.where(seen.truth[:, None] == SIDE, -np.inf, 0)

    def log_chances(self, state: _State) -> tuple[Floats, Floats]:
        """Of each sort, unnormalised: for each thing, and for an unmarked spot on each task."""
        seen, answers, rates = self.seen, self.seen.answers, _rates(state)
        blanks = _gathered(answers.task, np.log1p(-rates), answers.worker, len(answers.tasks))
        blanks += np.log(state.shares)
        things = _gathered(seen.thing, logit(rates), self.worker, len(seen.task))
        things += blanks[seen.task] + self.ruled_out
        blanks[seen.known[:, None], SIDE == 0] = -np.inf
        return things, blanks

    def step(self, state: _State) -> _State:
        seen, answers, people = self.seen, self.seen.answers, len(state.people)
        things, blanks = map(_normalised, self.log_chances(state))
        things *= self.telling[seen.task, None]
        spots = sums(seen.task, things, len(blanks))
        spots += blanks * (self.unmarked * self.telling)[:, None]
        met = _gathered(answers.worker, spots, answers.task, people)
        marked = _gathered(self.worker, things, seen.thing, people) @ BY_SIDE
        crowd = (marked.sum(0) + STRENGTH * PRIOR_RATES) / (met.sum(0) @ BY_SIDE + STRENGTH)
        shares = _shares(spots.sum(0))
        met, marked = (
            met + (STRENGTH / (shares @ BY_SIDE))[SIDE] * shares,
            marked + STRENGTH * crowd,
        )
        # One Newton step towards the rates that would give each person's counts.
        rates = _rates(state)
        move = (marked - met * rates @ BY_SIDE) / (met * rates * (1 - rates) @ BY_SIDE)
        return _State(expit(logit(state.people) + move.clip(-1, 1)), shares)


def _shares(spots: Floats) -> Floats:
    """Things may turn out more alike than `SHARE` has them, and then a lone mark is less credible.

    They are never taken as less alike, because faint things and deceptive spots look the same.
    """
    sides = spots @ BY_SIDE + SPOTS * PRIOR_SIDES
    ordinary = max(SHARE[1], (spots[1] + STRENGTH[0] * SHARE[1]) / (spots[:3].sum() + STRENGTH[0]))
    within = np.array([(1 - ordinary) / 2, ordinary, (1 - ordinary) / 2, *SHARE[3:]])
    shares: Floats = within * sides[SIDE] / sides.sum()
    return shares


def _rates(state: _State) -> Floats:
    """Each person's chance of marking each sort of spot."""
    rates: Floats = expit(logit(state.people[:, SIDE]) + LOG_ODDS)
    return rates


def _gathered(group: Ints, table: Floats, rows: Ints, count: int) -> Floats:
    """The sum of `table[rows]` in each group, a column at a time to stay in the cache."""
    return np.array([sums(group, column[rows], count) for column in table.T.copy()]).T


def _normalised(logs: Floats) -> Floats:
    chances: Floats = np.exp(logs - logs.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def _real(logs: Floats) -> Floats:
    real: Floats = _normalised(logs) @ BY_SIDE[:, 0]
    return real
