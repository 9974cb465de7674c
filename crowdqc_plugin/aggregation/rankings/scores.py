"""A Thurstonian model of rankings, which takes lists of any length and any subset of the items.

A place in a list is a noisy reading of the item's score, relative to the other items listed.
A list weighs more the better it agrees with the other lists, and the better its author's do.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr, ndtri

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.rankings.lists import Lists, some_pairs
from crowdqc_plugin.aggregation.tallies import (
    MOST_SAY,
    SHARED,
    few_enough,
    means,
    slip_moments,
    total,
)
from crowdqc_plugin.answers import Floats, Ints

LIST_PRIOR, PERSON_PRIOR, TASK_PRIOR = 12, 10, 50
"""How many places it takes to half believe a list's own agreement, a person's and a task's."""
PULL = 0.1
"""The weight that draws each score toward the middle."""


@dataclass(frozen=True)
class Scores:
    score: Floats
    doubt: Floats
    """The last two are for each cell: a low score comes first, and `doubt` is its variance."""
    others: Floats
    others_doubt: Floats
    """The same for each entry, from the other lists alone."""
    agreement: Floats
    """For each answer, its correlation with the others; NaN if there is nothing to compare."""
    warnings: list[str]


def fit_scores(lists: Lists) -> Scores:
    answers, row, cell = lists.answers, lists.row, lists.cell
    reading = ndtri((lists.place + 0.625) / (lists.length[row] + 0.25))
    power = lists.per_answer(reading**2)
    golden = ~np.isnan(lists.gold)[cell]
    has_gold = (lists.per_answer(golden) == lists.length)[row]
    overlap = lists.per_answer((lists.per_cell(None)[cell] > 1) | has_gold)
    comparable = overlap > 1
    partial = bool((lists.length < lists.sizes[answers.task]).any())

    def pooled(score: Floats, weight: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        value = reading + (score[cell] - lists.centred(score[cell]) if partial else 0)
        each = weight[row]
        mass, mass_of = lists.per_cell(each) + PULL, lists.per_cell(each * value)
        others = (mass_of[cell] - each * value) / (mass[cell] - each)
        return mass_of / mass, mass, others, value

    def agreement_with(others: Floats) -> Floats:
        yardstick = lists.centred(np.where(has_gold, lists.gold[cell], others))
        # Others who cancel each other out say nothing, and not something at random.
        length = np.sqrt(power * (lists.per_answer(yardstick**2) + 0.02 * power))
        correlation: Floats = lists.per_answer(yardstick * reading) / np.where(
            comparable, length, np.nan
        )
        return correlation

    def step(state: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        score, _, others, _ = pooled(*state)
        score -= means(lists.task, score, len(answers.tasks))[lists.task]
        return score, (state[1] + _weights(lists, agreement_with(others))) / 2

    def size_of(state: tuple[Floats, Floats]) -> Floats:
        # A task whose lists are evenly matched can creep on for long, and changes nothing else.
        return np.array([np.abs(part).sum() / max(1, len(part)) for part in state])

    start: tuple[Floats, Floats] = np.zeros(len(lists.task)), np.ones(len(answers))
    fit = settle(step, start, size_of, tolerance=1e-4)
    weight = fit.state[1]
    score, mass, others, value = pooled(*fit.state)
    noise = _noise(lists, weight[row], value - score[cell], mass)
    shared = SHARED * lists.per_cell(None) / mass
    others_doubt = noise[lists.task][cell] * (1 / (mass[cell] - weight[row]) + shared[cell])
    doubt = noise[lists.task] * (1 / mass + shared)
    return Scores(score, doubt, others, others_doubt, agreement_with(others), fit.warnings)


def _weights(lists: Lists, agreement: Floats) -> Floats:
    """The best weight for a reading with correlation r is r / (1 - r²)."""
    task, worker = lists.answers.task, lists.answers.worker
    tasks, people = len(lists.answers.tasks), len(lists.answers.workers)
    places = np.where(np.isnan(agreement), 0, lists.length - 1)
    agreement = np.nan_to_num(agreement)
    crowd = (places @ agreement + 0.7) / (places.sum() + 1)
    on_task = total(task, places * agreement, tasks) + TASK_PRIOR * crowd
    usual = (on_task / (total(task, places, tasks) + TASK_PRIOR))[task]
    edge = places * (agreement - usual)
    elsewhere = total(worker, places, people)[worker] - places
    expected = usual + (total(worker, edge, people)[worker] - edge) / (elsewhere + PERSON_PRIOR)
    believed = (places * agreement + LIST_PRIOR * np.clip(expected, 0, 1)) / (places + LIST_PRIOR)
    r = np.clip(believed, 0.05, 0.95)
    weights: Floats = r / (1 - r**2)
    return weights


def _noise(lists: Lists, weight: Floats, error: Floats, mass: Floats) -> Floats:
    """For each task, the variance of a reading of weight 1."""
    task, tasks = lists.task[lists.cell], len(lists.answers.tasks)
    squares = total(task, weight * error**2, tasks)
    freedom = total(task, 1 - weight / (mass[lists.cell] - PULL), tasks)
    usual = (squares.sum() + 4 * 0.3) / (freedom.sum() + 4)
    noise: Floats = (squares + 4 * usual) / (freedom + 4)
    return noise


def majority_holds(lists: Lists, fit: Scores, record: Floats) -> Floats:
    """For each task, the chance that the lists which were outweighed are not the right ones.

    `record` is each person's mean agreement, or NaN.
    """
    answers = lists.answers
    side = np.sign(lists.per_answer(lists.centred(fit.score[lists.cell]) * lists.place).round(9))
    good = np.median(np.append(record[record > 0.2], 0.7))
    say = MOST_SAY * np.clip(np.nan_to_num(record / good, nan=1), 0, 1)[answers.worker]
    lead = total(answers.task, side * say, len(answers.tasks))
    opposed = np.minimum(total(answers.task, (side < 0) * say, len(lead)) / MOST_SAY, 1)
    holds: Floats = 1 - opposed * expit(-lead)
    return holds


def chance_of_match(lengths: Ints, score: Floats, doubt: Floats, tolerance: float) -> Floats:
    """For lists laid end to end, the chance that at most a share of their pairs are swapped."""
    sums = np.zeros((3, len(lengths)))
    for owner, early, late, weight in some_pairs(lengths):
        swapped = ndtr((score[early] - score[late]) / np.sqrt(doubt[early] + doubt[late]))
        sums += [total(owner, weight * moment, len(lengths)) for moment in slip_moments(swapped)]
    # Pairs that share an item swap together, which widens the spread of their count.
    sums[2] *= (lengths + 1) / 3
    return few_enough(sums, tolerance * lengths * (lengths - 1) / 2)
