"""The true tags of every piece, by EM over a hidden Markov chain (after Wu, Fan and Yu 2012)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.spans.chains import Chains, legal_moves
from crowdqc_plugin.aggregation.spans.habits import Habits
from crowdqc_plugin.aggregation.spans.pieces import Pieces
from crowdqc_plugin.answers import Answers, Floats, Ints

BLANKS = 1.5
"""How many chances to invent a span each gap stands for. The fewer, the more mistakes coincide."""
MARK_WEIGHT, SILENCE_WEIGHT = 0.75, 0.65
"""People err alike, and above all miss alike, so each counts as less than a separate witness."""
EQUAL_ACCURACY = 0.8


@dataclass(frozen=True)
class Tagging:
    """A fitted model. Each cell's evidence is the row `case` of `case_logs`."""

    case_logs: Floats
    case: Ints
    logs: Floats
    """Pieces by tags: the evidence of all answers."""
    moves: Floats
    warnings: list[str]


def tag_by_majority(pieces: Pieces, classes: int) -> Tagging:
    """One equal vote each, among the sequences of tags that are legal."""
    tags, legal = 2 * classes + 1, legal_moves(classes)
    case_logs = np.eye(tags) * np.log(EQUAL_ACCURACY * (tags - 1) / (1 - EQUAL_ACCURACY))
    logs = _vote_counts(pieces, tags) @ case_logs
    return Tagging(case_logs, pieces.cell_tag, logs, legal / legal.sum(axis=1, keepdims=True), [])


def tag_by_trust(answers: Answers, pieces: Pieces, classes: int) -> Tagging:
    tags, chains, legal = 2 * classes + 1, Chains(pieces.lengths), legal_moves(classes)
    # A gap ends every chain, so the cell before a chain's first is always outside.
    before = np.roll(pieces.cell_tag, 1)
    triple = (answers.worker[pieces.cell_row].astype(np.int64) * tags + before) * tags
    cases, case = np.unique(triple + pieces.cell_tag, return_inverse=True)
    worker, tag_pair = np.divmod(cases, tags**2)
    habits = Habits(worker, tag_pair // tags, tag_pair % tags, classes)
    seen = csr_array((np.ones(len(case)), (pieces.cell_piece, case)), (len(pieces.gap), len(cases)))
    weight = np.where(tag_pair == 0, SILENCE_WEIGHT, MARK_WEIGHT)[:, None]
    # A lone answer says nothing about its author, unless gold checks it.
    telling = (answers.votes()[pieces.task] > 1) | ((pieces.truth >= 0) & ~pieces.gap)
    gaps = seen.T @ (pieces.gap & np.roll(telling, 1))
    idle = BLANKS * np.bincount(worker, gaps)[worker] * (tag_pair == 0)

    def learn(state: tuple[Floats, Floats]) -> Tagging:
        chances, made = state
        counts = seen.T @ (chances * telling[:, None])
        counts[:, 0] += idle
        case_logs = weight * habits.log_chances(counts)
        moves = (made + 1) * legal
        moves[0, 0] += BLANKS * len(pieces.lengths)
        return Tagging(case_logs, case, seen @ case_logs, moves / moves.sum(1, keepdims=True), [])

    def step(state: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        tagging = learn(state)
        return chains.posterior(emission(tagging.logs, pieces.truth), tagging.moves)

    shares = emission(np.log(_vote_counts(pieces, tags) + 0.01), pieces.truth)
    start = chains.posterior(shares, legal / legal.sum(axis=1, keepdims=True))
    fit = settle(step, start, lambda state: state[1] / max(1, len(pieces.lengths)), 5e-5, 200)
    return replace(learn(fit.state), warnings=fit.warnings)


def _vote_counts(pieces: Pieces, tags: int) -> Floats:
    votes = np.bincount(pieces.cell_piece * tags + pieces.cell_tag, None, len(pieces.gap) * tags)
    return votes.reshape(-1, tags).astype(float)


def emission(logs: Floats, truth: Ints) -> Floats:
    """Evidence on a scale where the best tag has 1, and none is impossible unless `truth` says."""
    chances: Floats = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -200))
    known = np.flatnonzero(truth >= 0)
    chances[known] = 0
    chances[known, truth[known]] = 1
    return chances
