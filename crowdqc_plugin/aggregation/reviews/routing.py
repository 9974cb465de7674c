"""Where one more review would do the most to settle a winner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import owens_t

from crowdqc_plugin.aggregation.groups import leaders
from crowdqc_plugin.aggregation.reviews.outputs import Outputs, Posterior
from crowdqc_plugin.answers import Floats, Ints
from crowdqc_plugin.results import Columns, Consensus


@dataclass(frozen=True)
class Contest:
    """What `review_values` needs from a fit, which keeps it as its `state`."""

    task_names: Sequence[Any]
    outputs: Outputs
    posterior: Posterior
    in_pairs: bool
    settled: Sequence[int]
    """Gold tasks."""


def review_values(fit: Consensus) -> Columns:
    """The reviews worth asking for, most useful first, from a fit of grades or comparisons.

    Rows are `task`, `author`, `value` for grades, and `task`, `left`, `right`, `value` for
    comparisons, where `left` is the present leader: shuffle the sides before showing them.
    `value` is the expected rise in the chance of rightly ordering the leader and a challenger:
    the knowledge gradient of Frazier, Powell and Dayanik (2008), counted in right picks.
    """
    contest: Contest = fit.state
    outputs, posterior = contest.outputs, contest.posterior
    quality, variance = posterior.scores.quality, posterior.variance
    top = leaders(outputs.task, quality, outputs.tasks)[0][outputs.task]
    open_task = ~np.isin(outputs.task, contest.settled)
    challenger = np.flatnonzero((top != np.arange(len(outputs))) & open_task)
    leader = top[challenger]
    gap, doubt = quality[leader] - quality[challenger], variance[leader] + variance[challenger]

    if contest.in_pairs:
        # A preference shows only the sign of a difference, which is 2/π of the information.
        value = _gain(gap, doubt, 2 / np.pi * doubt**2 / (doubt + posterior.noise))
        return _table(contest, value, left=leader, right=challenger)
    learnt = variance**2 / (variance + posterior.noise)
    value = np.zeros(len(outputs))
    for output in (challenger, leader):
        np.add.at(value, output, _gain(gap, doubt, learnt[output]))
    wanted = np.union1d(challenger, leader)
    return _table(contest, value[wanted], author=wanted)


def _gain(gap: Floats, doubt: Floats, learnt: Floats) -> Floats:
    """The gain from learning this much of the variance of a normal difference."""
    gain: Floats = 2 * owens_t(gap / np.sqrt(learnt), np.sqrt(learnt / (doubt - learnt)))
    return gain


def _table(contest: Contest, value: Floats, **columns: Ints) -> Columns:
    outputs, order = contest.outputs, np.argsort(-value.round(12), kind="stable")
    task = outputs.task[next(iter(columns.values()))[order]]
    return {
        "task": [contest.task_names[code] for code in task.tolist()],
        **{name: outputs.authors_of(output[order]) for name, output in columns.items()},
        "value": value[order].tolist(),
    }
