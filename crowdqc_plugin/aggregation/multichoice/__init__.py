"""Methods for questions on which any number of options may be ticked."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy.special import expit

from crowdqc_plugin.aggregation.groups import leaders
from crowdqc_plugin.aggregation.multichoice import rates as model
from crowdqc_plugin.aggregation.multichoice.rates import Belief, Rates, Ticks
from crowdqc_plugin.aggregation.tallies import (
    TIE,
    by_worker,
    codes_of,
    few_enough,
    pair_up,
    slip_moments,
    total,
)
from crowdqc_plugin.answers import Answers, Flags, Floats, Gold
from crowdqc_plugin.results import Consensus

METHODS = ("auto", "majority")
HOPELESS = -15
"""Log odds that no one answer can bring back."""


def fit_sets(
    answers: Answers,
    gold: Gold,
    known: Sequence[Hashable] = (),
    method: str = "auto",
    tolerance: float = 0,
    never_empty: bool = False,
) -> Consensus:
    """Labels are lists of options, of which a share `tolerance` may differ from the truth."""
    names, ticks = _encode(answers, gold, known)
    tasks, votes = len(answers.tasks), answers.votes()
    fit = model.fit_rates(ticks)
    belief = model.infer(ticks, fit.state)
    chance = model.chances(ticks, fit.state, belief)
    ayes = total(ticks.cell, None, len(chance)) / np.maximum(votes[ticks.task], 1)
    chosen = ayes > 0.5 if method == "majority" else belief.odds > 0
    if never_empty:
        best = leaders(ticks.task, belief.odds, tasks)[0]
        chosen[best[best >= 0]] = True

    labels: list[Any] = [[] if count else None for count in votes.tolist()]
    kept = chosen & (votes[ticks.task] > 0)
    for task, option in zip(ticks.task[kept].tolist(), ticks.option[kept].tolist(), strict=True):
        labels[task].append(names[option])
    slips = slip_moments(np.where(chosen, 1 - chance, chance))
    sums = np.array([total(ticks.task, moment, tasks) for moment in slips])
    hidden = np.exp(belief.quiet) * belief.usual
    sums += belief.unticked * slip_moments(hidden / (1 + hidden))
    right = few_enough(sums, tolerance * total(ticks.task, chosen, tasks))
    even = np.abs(ayes - 0.5) < TIE
    if method != "majority":
        even &= _equally_trusted(ticks, fit.state)
    return Consensus(
        labels=labels,
        confidence=np.where(votes > 0, right, 0),
        tied=total(ticks.task, even, tasks) > 0,
        credit=np.where(
            votes[answers.task] > 1, _credit(ticks, fit.state, belief, tolerance), np.nan
        ),
        worker_details={
            "miss_rate": by_worker(answers, 1 - fit.state.hit),
            "false_alarm_rate": by_worker(answers, fit.state.alarm),
        },
        warnings=fit.warnings,
    )


def _encode(answers: Answers, gold: Gold, known: Sequence[Hashable]) -> tuple[list[Any], Ticks]:
    given = answers.label.cells()
    truths = [(task, name) for task, accepted in gold.items() for name in accepted[0]]
    index = codes_of(chain(known, *given, (name for _, name in truths)), key=option_order)
    row = np.repeat(np.arange(len(given)), np.fromiter(map(len, given), np.intp))
    names = chain(chain.from_iterable(given), (name for _, name in truths))
    task, option, cell = pair_up(
        np.concatenate([answers.task[row], np.array([task for task, _ in truths], np.intp)]),
        np.fromiter(map(index.__getitem__, names), np.intp),
    )
    is_gold = np.zeros(len(answers.tasks), bool)
    is_gold[list(gold)] = True
    held = np.where(is_gold[task], 0, np.nan)
    held[cell[len(row) :]] = 1
    ticks = Ticks(answers, len(index), is_gold, task, option, held, row, cell[: len(row)])
    return list(index), ticks


def overlap(answer: Iterable[Hashable], truth: Iterable[Hashable], tolerance: float) -> bool:
    """Whether at most a share `tolerance` of the options in either list is in only one."""
    given, right = set(answer), set(truth)
    return len(given ^ right) <= tolerance * len(given | right) + TIE


def option_order(name: Any) -> tuple[str, str]:
    """The sort key that makes a list of options canonical."""
    return str(name), type(name).__name__


def _equally_trusted(ticks: Ticks, rates: Rates) -> Flags:
    """For each cell, whether those who ticked it weigh about as much as those who did not."""
    weight = rates.tick[ticks.answers.worker]
    whole = total(ticks.answers.task, weight, len(ticks.is_gold))[ticks.task]
    ayes = total(ticks.cell, weight[ticks.row], len(ticks.task))
    return np.abs(2 * ayes - whole) <= 0.1 * whole


def _credit(ticks: Ticks, rates: Rates, belief: Belief, tolerance: float) -> Floats:
    """Judge each answer on every cell of its task, with its own evidence taken out."""
    answers, task = ticks.answers, ticks.answers.task
    # Only a tick on a hopeless cell matters, which keeps tasks with many voters and options cheap.
    live = belief.odds > HOPELESS
    cells = np.bincount(ticks.task[live], minlength=len(answers.tasks))
    row = np.repeat(np.arange(len(answers)), cells[task])
    offset = np.cumsum(cells[task]) - np.cumsum(cells)[task]
    sound = live[ticks.cell]
    ticked = (offset[ticks.row] + (np.cumsum(live) - 1)[ticks.cell])[sound]

    silence = rates.silence[answers.worker]
    odds = belief.odds[live][np.arange(len(row)) - offset[row]] - silence[row]
    odds[ticked] = rates.tick[answers.worker[ticks.row[sound]]] - odds[ticked]
    row = np.append(row, ticks.row[~sound])
    wrong = np.append(expit(odds), np.ones(len(row) - len(odds)))
    hidden = np.exp(belief.quiet[task] - silence) * belief.usual[task]
    sums = np.array([total(row, moment, len(answers)) for moment in slip_moments(wrong)])
    sums += belief.unticked[task] * slip_moments(hidden / (1 + hidden))
    return few_enough(sums, tolerance * total(ticks.row, None, len(answers)))
