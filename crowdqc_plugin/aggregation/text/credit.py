"""Judge each answer by the other answers to its task."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from crowdqc_plugin.aggregation.groups import chance_within, rivals
from crowdqc_plugin.aggregation.tallies import shrunk, total
from crowdqc_plugin.aggregation.text.alignment import Grid, Tokens
from crowdqc_plugin.aggregation.text.words import SLIP, is_close, is_slip
from crowdqc_plugin.answers import Answers, Flags, Floats, Ints


def credit_from_others(
    answers: Answers, tokens: Tokens, grid: Grid, weight: Floats, allowed: Floats, tolerance: float
) -> Floats:
    """The chance that each answer is within tolerance of what the others alone would choose."""
    cast = weight[grid.vote_row]
    tally = total(grid.vote_option, cast, len(grid.option_slot))
    rival = rivals(grid.option_slot, tally, len(grid.slot_task))
    cost = _costs(tokens.vocabulary, grid, rival, tokens.whole[grid.option_task], tolerance)
    friends, foes = tally[grid.vote_option] - cast, tally[rival][grid.vote_option]
    risk = np.where(friends > 1e-9, expit(foes - friends), 1) * cost[grid.vote_option]
    credit = chance_within(grid.vote_row, risk, allowed[answers.task])
    # Differing from nobody but a far worse writer is no evidence of a mistake.
    others = np.bincount(answers.task, weight)[answers.task] - weight
    return np.where(others > weight / 3, credit, np.nan)


def _costs(
    vocabulary: Sequence[str], grid: Grid, rival: Ints, whole: Flags, tolerance: float
) -> Floats:
    """The errors that each option makes if its rival is the truth."""
    cost, contested = np.zeros(len(rival)), np.flatnonzero(rival >= 0)
    said, meant = (
        map(vocabulary.__getitem__, grid.option_word[options].tolist())
        for options in (contested, rival[contested])
    )
    cost[contested] = [
        not is_close(a, b, tolerance) if entire else SLIP if is_slip(a, b) else 1
        for a, b, entire in zip(said, meant, whole[contested].tolist(), strict=True)
    ]
    return cost


def anyone_right(answers: Answers, credit: Floats) -> Floats:
    """A ceiling on confidence. Errors come in runs, which a model of single words cannot see."""
    judged, workers = ~np.isnan(credit), len(answers.workers)
    failed, seen = (total(answers.worker[judged], x, workers) for x in (1 - credit[judged], None))
    failure = shrunk(failed, seen, usual=0.25, weight=4)[answers.worker]
    all_fail: Floats = np.exp(total(answers.task, np.log(failure), len(answers.tasks)))
    return 1 - all_fail
