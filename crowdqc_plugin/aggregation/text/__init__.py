"""Consensus text: align the answers word by word, then hold a weighted vote in each slot."""

import numpy as np

from crowdqc_plugin.aggregation.groups import chance_within, leaders, reported
from crowdqc_plugin.aggregation.tallies import total
from crowdqc_plugin.aggregation.text.alignment import (
    NOTHING,
    Grid,
    Line,
    Tokens,
    align,
    split_lines,
)
from crowdqc_plugin.aggregation.text.credit import anyone_right, credit_from_others
from crowdqc_plugin.aggregation.text.median import central_line, median_line
from crowdqc_plugin.aggregation.text.voting import Beliefs, GoldErrors, vote
from crowdqc_plugin.aggregation.text.words import word_errors, words
from crowdqc_plugin.answers import Answers, Flags, Floats, Gold, Ints
from crowdqc_plugin.results import Consensus

_REWORDED = 1 / 3
"""Answers that differ from the consensus in more of its words than this are rewordings of one
another. Their slots no longer hold rival hearings of one word, so the median text is taken."""


def fit_text(answers: Answers, gold: Gold, tolerance: float, always_whole: bool) -> Consensus:
    """Gold teaches who errs. Its tasks are not voted on."""
    on_gold = np.isin(answers.task, list(gold))
    known = _gold_errors(answers.take(on_gold), gold)
    free, tasks = answers.take(~on_gold), len(answers.tasks)
    tokens = Tokens.of(free, always_whole)
    backbones, reworded, draft = _draft(free, tokens, known)
    grid = align(free, tokens, backbones)
    fit = vote(free, grid, known, draft)

    weight = fit.state.weight()[free.worker]
    winner = _winners(grid, fit.state, reworded)
    tied = leaders(grid.option_slot, fit.state.chance, len(grid.slot_task))[1]
    kept = _spoken(grid, winner, tasks)
    allowed = tolerance * np.bincount(grid.option_task[kept], minlength=tasks) * ~tokens.whole
    credit = np.full(len(answers), np.nan)
    credit[~on_gold] = credit_from_others(free, tokens, grid, weight, allowed, tolerance)

    # The more answers vary, the more the truth is just one more variant.
    dissent, spread = _dissent(grid, winner, weight, tasks)
    variant = (spread * ~tokens.whole)[grid.slot_task]
    risk = np.clip((1 - variant) * (1 - fit.state.chance[winner]) + variant * dissent, 0, 1)
    confidence = chance_within(grid.slot_task, risk, allowed)
    confidence = np.minimum(confidence, anyone_right(free, credit[~on_gold]))
    labels = _write_out(free, tokens, grid, kept, weight)
    for task in np.unique(answers.task[on_gold]).tolist():
        labels[task], confidence[task] = gold[task][0], 1

    judged = np.bincount(free.worker, free.votes()[free.task] > 1, len(free.workers)) + known.seen
    return Consensus(
        labels=labels,
        confidence=confidence,
        tied=np.bincount(grid.slot_task, tied, tasks) > 0,
        credit=credit,
        worker_details={"word_error": reported(fit.state.error_rate(), judged > 0)},
        warnings=fit.warnings,
    )


def _draft(
    answers: Answers, tokens: Tokens, known: GoldErrors
) -> tuple[list[Line], Flags, Beliefs]:
    """A first consensus, which is a truer backbone than any one answer."""
    tasks = len(answers.tasks)
    spans = [slice(rows.start, rows.stop) for rows in answers.rows_by_task()]
    given = [tokens.lines[span] for span in spans]
    grid = align(answers, tokens, [central_line(lines, [1] * len(lines)) for lines in given])
    beliefs = vote(answers, grid, known, None).state
    weight = beliefs.weight()[answers.worker]
    winner = _winners(grid, beliefs, np.zeros(tasks, bool))
    kept = _spoken(grid, winner, tasks)
    backbones = split_lines(grid.option_word[kept], grid.option_task[kept], tasks)
    reworded = (_dissent(grid, winner, weight, tasks)[1] > _REWORDED) & ~tokens.whole
    reworded &= answers.votes() > 2  # The median of two is merely one of them.
    for task in np.flatnonzero(reworded).tolist():
        backbones[task] = median_line(backbones[task], given[task], weight[spans[task]].tolist())
    return backbones, reworded, beliefs


def _winners(grid: Grid, beliefs: Beliefs, settled: Flags) -> Ints:
    """The backbone wins on `settled` tasks, and wins ties, so that those splice nothing."""
    on_backbone = grid.option_word == grid.slot_word[grid.option_slot]
    score = beliefs.chance + on_backbone * np.where(settled, 1, 1e-6)[grid.option_task]
    return leaders(grid.option_slot, score, len(grid.slot_task))[0]


def _dissent(grid: Grid, winner: Ints, weight: Floats, tasks: int) -> tuple[Floats, Floats]:
    """The weighted share of votes against the winner: in each slot, and per word of each task."""
    tally = np.bincount(grid.vote_option, weight[grid.vote_row])
    dissent = 1 - tally[winner] / np.bincount(grid.option_slot, tally)
    length = np.bincount(grid.slot_task, grid.option_word[winner] != NOTHING, tasks)
    return dissent, np.minimum(np.bincount(grid.slot_task, dissent, tasks) / length.clip(1), 1)


def _spoken(grid: Grid, winner: Ints, tasks: int) -> Ints:
    """The winning options that are words. A task whose every slot fell silent keeps one word."""
    task, is_word = grid.option_task, grid.option_word != NOTHING
    won = np.zeros(len(task), bool)
    won[winner] = is_word[winner]
    commonest = leaders(task, np.bincount(grid.vote_option) * is_word * 1.0, tasks)[0]
    won[commonest[(np.bincount(task, won, tasks) == 0) & (commonest >= 0)]] = True
    return np.flatnonzero(won)


def _gold_errors(answers: Answers, gold: Gold) -> GoldErrors:
    accepted = {task: [words(truth) for truth in truths] for task, truths in gold.items()}
    counts = np.zeros((2, len(answers.workers)))
    for task, worker, text in zip(answers.task, answers.worker, answers.label.cells(), strict=True):
        said = words(text)
        wrong, seen = min((word_errors(said, meant), len(meant)) for meant in accepted[task])
        counts[:, worker] += min(wrong, seen), seen
    return GoldErrors(*counts)


def _write_out(
    answers: Answers, tokens: Tokens, grid: Grid, kept: Ints, weight: Floats
) -> list[str | None]:
    """Each winning word gets the case and punctuation that its backers favour."""
    backing = np.isin(grid.token_option, kept, kind="table")
    size = max(1, len(tokens.spellings))
    pairs, pair = np.unique(
        grid.token_option[backing] * size + tokens.spelling[backing], return_inverse=True
    )
    support = total(pair, weight[tokens.row[backing]], len(pairs))
    favourite = leaders(pairs // size, support, len(grid.option_slot))[0]
    lines = split_lines(pairs[favourite[kept]] % size, grid.option_task[kept], len(answers.tasks))
    return ["".join(map(tokens.spellings.__getitem__, line)).strip() or None for line in lines]
