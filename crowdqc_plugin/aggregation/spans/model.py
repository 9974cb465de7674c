"""The true tags of every piece, by EM over a hidden Markov chain (after Wu, Fan and Yu 2012)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.regions.findings import majority_chance
from crowdqc_plugin.aggregation.spans.chains import Chains, legal_moves
from crowdqc_plugin.aggregation.spans.habits import Habits
from crowdqc_plugin.aggregation.spans.pieces import Pieces
from crowdqc_plugin.answers import Answers, Floats, Ints

BLANKS = 1.5
"""How many chances to invent a span each gap stands for. The fewer, the more mistakes coincide."""
WEIGHT = 0.8
"""People err alike, so each counts as less than a separate witness."""
MEANT = 0.25
"""Prior true spans for each marked stretch, lest a crowd that never agrees prove there are none."""
EQUAL_ACCURACY = 0.8


@dataclass(frozen=True)
class Tagging:
    """A fitted model. Each cell's evidence is the row `case` of `case_logs`."""

    case_logs: Floats
    case: Ints
    logs: Floats
    """Pieces by tags: the evidence of all answers."""
    moves: Floats
    unseen: Floats
    """Tasks by tags: how many of the spots that nobody marked have each, on average."""
    warnings: Sequence[str] = ()


def tag_by_majority(answers: Answers, pieces: Pieces, classes: int) -> Tagging:
    """One equal vote each, among the sequences of tags that are legal."""
    tags, legal = 2 * classes + 1, legal_moves(classes)
    case_logs = np.eye(tags) * np.log(EQUAL_ACCURACY * (tags - 1) / (1 - EQUAL_ACCURACY))
    logs = _vote_counts(pieces, tags) @ case_logs
    votes = answers.votes()
    unseen = np.outer(majority_chance(0 * votes, votes), np.eye(tags)[1])
    return Tagging(case_logs, pieces.cell_tag, logs, _shares(legal * 1.0), unseen)


def tag_by_trust(answers: Answers, pieces: Pieces, classes: int) -> Tagging:
    model = _Model(answers, pieces, classes)
    fit = settle(model.step, model.start(), lambda tagging: tagging.moves, 2e-4, 200)
    return replace(fit.state, warnings=fit.warnings)


class _Model:
    def __init__(self, answers: Answers, pieces: Pieces, classes: int) -> None:
        self.pieces, self.chains, self.legal = pieces, Chains(pieces.lengths), legal_moves(classes)
        tags, count, votes = len(self.legal), len(answers.tasks), answers.votes()
        # A gap ends every chain, so the cell before a chain's first is always outside.
        pair = np.roll(pieces.cell_tag, 1) * tags + pieces.cell_tag
        silent = answers.worker.astype(np.int64) * tags**2
        cases, case = np.unique(
            np.append(silent[pieces.cell_row] + pair, silent), return_inverse=True
        )
        self.case = case[: len(pair)]
        worker, pair = np.divmod(cases, tags**2)
        self.habits = Habits(worker, pair // tags, pair % tags, classes)
        # Rows are the pieces, and then for each task a spot where everyone is silent.
        spot = np.append(pieces.cell_piece, len(pieces.gap) + answers.task)
        self.seen = csr_array(
            (np.ones(len(case)), (spot, case)), (len(pieces.gap) + count, len(cases))
        )
        self.blanks = BLANKS * (np.bincount(pieces.task[pieces.gap], minlength=count) + 1)
        # A lone answer says nothing about its author, unless gold checks it.
        telling = (votes > 1) | pieces.known
        self.worth = np.append(telling[pieces.task], telling)[:, None]

    def start(self) -> Tagging:
        shares = np.log(_vote_counts(self.pieces, len(self.legal)) + 0.01)
        unseen = np.outer(self.blanks, np.eye(len(self.legal))[0])
        return self._learn(shares, _shares(self.legal * 1.0), unseen)

    def step(self, tagging: Tagging) -> Tagging:
        return self._learn(tagging.logs, tagging.moves, tagging.unseen)

    def _learn(self, logs: Floats, moves: Floats, unseen: Floats) -> Tagging:
        chances, made = self.chains.posterior(emission(logs, self.pieces.truth), moves)
        counts = self.seen.T @ (np.vstack([chances, unseen]) * self.worth)
        case_logs = WEIGHT * self.habits.log_chances(counts)
        made[0] += unseen.sum(axis=0)
        made[0, 1::2] += MEANT * len(self.pieces.lengths) / (len(made) // 2)
        moves = _shares((made + 1) * self.legal)
        logs, silence = np.split(self.seen @ case_logs, [len(chances)])
        blank = emission(silence / WEIGHT, np.where(self.pieces.known, 0, -1)) * moves[0]
        return Tagging(case_logs, self.case, logs, moves, _shares(blank) * self.blanks[:, None])


def _shares(counts: Floats) -> Floats:
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares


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
