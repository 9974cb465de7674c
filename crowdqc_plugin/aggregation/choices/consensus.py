"""From a method's chances for cells to the result that every kind gives."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.choices.cells import Grid
from crowdqc_plugin.aggregation.choices.skill import credit
from crowdqc_plugin.answers import Flags, Floats, Ints
from crowdqc_plugin.results import Columns, Consensus

UNCHECKED = "No task has two answers or gold, so nobody's accuracy can be measured."
RECORD_FOR_EACH_CLASS = 5


def consensus(ballots: Ballots, estimate: Estimate) -> Consensus:
    cells, voted = ballots.cells, ballots.votes > 0
    chances = ballots.clamped(_doubt_lone_votes(ballots, estimate.chances))
    leads = cells.leaders(chances)
    best = cells.reduce(np.minimum, np.where(leads, cells.label, len(ballots.classes)))
    tied = np.bincount(cells.task[leads], minlength=ballots.tasks) > 1
    if estimate.tied is not None:
        tied |= estimate.tied
    confidence = np.where(ballots.is_gold, 1, cells.reduce(np.maximum, chances * leads))
    earned = credit(ballots, estimate.chances) if estimate.credit is None else estimate.credit
    names = np.fromiter([*ballots.classes, None], object)
    return Consensus(
        labels=names.take(np.where(voted, best, -1)).tolist(),
        confidence=np.where(voted, confidence, 0),
        tied=tied & voted & ~ballots.is_gold,
        credit=np.where((ballots.votes > 1)[ballots.task], earned, np.nan),
        classes=ballots.classes,
        probabilities=_by_class(ballots, chances),
        task_details=_columns(estimate.task_details, voted),
        worker_details=_columns(estimate.worker_details, ballots.by_worker() > 0),
        warnings=[*estimate.warnings, *([] if ballots.checked.any() else [UNCHECKED])],
        state=estimate.state,
    )


def uphold_lone_votes(ballots: Ballots, estimate: Estimate) -> Estimate:
    """A lone vote stands unless its author has a real record.

    The published methods trust a record of any length, so one miss on gold would turn all of a
    person's unchecked answers around.
    """
    if not (ballots.votes == 1).any():
        return estimate
    thin = ballots.records[ballots.worker] < RECORD_FOR_EACH_CLASS * ballots.width
    rivals = ballots.cells.leaders(estimate.chances)
    rivals[ballots.cells.of_answer] = False
    upheld = (ballots.votes == 1) & (ballots.by_task(1.0 * thin) > 0)
    upheld &= ballots.cells.reduce(np.add, 1.0 * rivals) > 0
    halfway = (estimate.chances + ballots.vote_shares()) / 2
    chances = np.where(upheld[ballots.cells.task], halfway, estimate.chances)
    return replace(estimate, chances=chances)


def _doubt_lone_votes(ballots: Ballots, chances: Floats) -> Floats:
    """Hold a lone vote to 90%, a limit that rises as its author's answers are checked."""
    lone = (ballots.votes == 1)[ballots.task]
    if not lone.any():
        return chances
    limit = np.ones(ballots.tasks)
    limit[ballots.task[lone]] = 1 - 1 / (10 + ballots.records[ballots.worker[lone]])
    return ballots.held_to(chances, limit)


def _by_class(ballots: Ballots, chances: Floats) -> Floats | None:
    cells = ballots.cells
    if not ballots.has_short_list:
        return None
    table: Floats
    if isinstance(cells, Grid):
        table = chances.reshape(cells.shape).T
    else:
        named = cells.label >= 0
        each = chances[~named] / np.maximum(cells.stands_for[~named], 1)
        table = np.repeat(each[:, None], ballots.width, axis=1)
        table[cells.task[named], cells.label[named]] = chances[named]
    table = np.where(table.any(axis=1, keepdims=True), table, 1 / ballots.width)
    return np.ascontiguousarray(table[:, : len(ballots.classes)])


def _columns(details: Mapping[str, Floats | Ints], present: Flags) -> Columns:
    """Plain numbers, and blanks for the tasks or people that have no vote."""
    return {
        name: np.where(present, values.round(4).astype(object), np.array(None)).tolist()
        for name, values in details.items()
    }
