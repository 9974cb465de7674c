"""Decide each slot from its votes, while learning how often each person errs.

A person's chance of an error rises with the hardness of the slot. An error leaves the word out
or gives a wrong one, and wrong words attract more of the same, as in the urn of Lin, Mausam and
Weld (2012). The true word may be one that nobody gave. Fitted by EM.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, gammaln, log_expit, logit

from crowdqc_plugin.aggregation.convergence import Settled, settle
from crowdqc_plugin.aggregation.text.alignment import NOTHING, Grid
from crowdqc_plugin.answers import Answers, Floats, Ints

_HARDNESS = np.array([-2.0, 0.0, 2.0])  # Added to a person's log-odds of an error.
_USUAL_MIX = np.array([0.4, 0.4, 0.2])
_USUAL_ERROR = 0.1
_PRIOR_SLOTS = 5  # How many observations each prior is worth.


class GoldErrors(NamedTuple):
    """For each worker, on gold."""

    wrong: Floats
    seen: Floats


@dataclass(frozen=True)
class Beliefs:
    error: Floats
    """For each worker, the log-odds of an error in a slot of middling hardness."""
    omission: Floats
    """For each worker, the share of their errors that leave a word out."""
    mix: Floats
    """Tasks by hardness: the share of such slots."""
    insertion: float
    """Added words for each error on a true word."""
    variety: float
    """The odds that two wrong words in one slot differ."""
    chance: Floats
    """For each option, that it is the truth."""

    def error_rate(self) -> Floats:
        rate: Floats = expit(self.error[:, None] + _HARDNESS) @ self.mix.mean(axis=0)
        return rate

    def weight(self) -> Floats:
        """For each worker, the log-odds that their vote adds to a word."""
        weight: Floats = np.maximum(np.log1p(self.variety) - logit(self.error_rate()), 0.1)
        return weight


def vote(answers: Answers, grid: Grid, gold: GoldErrors, start: Beliefs | None) -> Settled[Beliefs]:
    workers = len(answers.workers)
    start = start or Beliefs(
        error=np.full(workers, logit(_USUAL_ERROR)),
        omission=np.full(workers, 0.3),
        mix=np.tile(_USUAL_MIX, (len(answers.tasks), 1)),
        insertion=0.3,
        variety=2.0,
        chance=np.zeros(0),
    )
    return settle(_Election(answers, grid, gold).step, start, Beliefs.error_rate, 2e-3, 200)


class _Election:
    """The sums that stay the same from round to round."""

    def __init__(self, answers: Answers, grid: Grid, gold: GoldErrors) -> None:
        self.grid, self.gold, self.slot = grid, gold, grid.option_slot
        options, slots = len(self.slot), len(grid.slot_task)
        voter = answers.worker[grid.vote_row]
        self.backers = _incidence(grid.vote_option, voter, options, len(answers.workers))
        self.by_slot = _incidence(self.slot, np.arange(options), slots, options)
        self.by_task = _incidence(grid.slot_task, np.arange(slots), len(answers.tasks), slots)
        self.empty = (grid.option_word == NOTHING)[:, None]
        self.said = np.bincount(grid.vote_option) * (grid.option_word != NOTHING)
        self.slot_said = self.by_slot @ self.said
        # A lone answer agrees with itself, which says nothing of its author.
        self.shared = (answers.votes()[grid.slot_task] > 1)[:, None]

    def step(self, beliefs: Beliefs) -> Beliefs:
        seen, unseen = self._posterior(beliefs)
        chance = seen.sum(axis=1)
        seen, unseen = seen * self.shared[self.slot], unseen * self.shared
        right = seen * ~self.empty
        is_word = self.by_slot @ right + unseen
        is_gap = self.by_slot @ (seen * self.empty)
        wrong = is_word[self.slot].sum(axis=1) - right.sum(axis=1)
        added = is_gap[self.slot].sum(axis=1) * ~self.empty[:, 0]
        errors, omitted, inserted = (
            self.backers.T @ np.column_stack([wrong, wrong * self.empty[:, 0], added])
        ).T
        insertion = (inserted.sum() + 0.3 * _PRIOR_SLOTS) / (errors.sum() + _PRIOR_SLOTS)
        omission = (omitted.sum() + 0.3 * _PRIOR_SLOTS) / (errors.sum() + _PRIOR_SLOTS)
        mix = (is_word.sum(axis=0) + 50 * _USUAL_MIX) / (is_word.sum() + 50)
        task_mix = self.by_task @ is_word + _PRIOR_SLOTS * mix
        exposure = self.backers.T @ is_word[self.slot] + self.gold.seen[:, None] * mix
        return Beliefs(
            error=_next_error(beliefs.error, errors + self.gold.wrong, exposure),
            omission=(omitted + _PRIOR_SLOTS * omission) / (errors + _PRIOR_SLOTS),
            mix=task_mix / task_mix.sum(axis=1, keepdims=True),
            insertion=min(insertion, 1.0),
            variety=self._variety(right.sum(axis=1), is_word.sum(axis=1)),
            chance=chance,
        )

    def _posterior(self, beliefs: Beliefs) -> tuple[Floats, Floats]:
        """By hardness: that each option is true, and that none in its slot is."""
        odds = beliefs.error[:, None] + _HARDNESS
        added = odds + np.log(beliefs.insertion)
        omission = beliefs.omission[:, None]
        sums = self.backers @ np.hstack(
            [
                log_expit(-odds),
                log_expit(odds) + np.log(omission),
                log_expit(odds) + np.log1p(-omission),
                log_expit(-added),
                log_expit(added),
            ]
        )
        right, omitted, changed, silent, inserted = np.hsplit(sums, 5)
        wrong = np.where(self.empty, omitted, changed)
        all_wrong = self.by_slot @ wrong
        as_gap = self.by_slot @ np.where(self.empty, silent, inserted)
        as_word = right - wrong + (all_wrong[self.slot] + self._urn(beliefs.variety)[:, None])
        seen = np.where(self.empty, as_gap[self.slot], as_word) - all_wrong[self.slot, :1]
        prior = beliefs.mix[self.grid.slot_task]
        unseen = all_wrong - all_wrong[:, :1]
        top = unseen[:, -1].copy()
        np.maximum.at(top, self.slot, np.maximum(seen[:, 0], seen[:, -1]))
        seen = np.exp(seen - top[self.slot, None]) * prior[self.slot]
        unseen = np.exp(unseen - top[:, None]) * prior
        total = (self.by_slot @ seen + unseen).sum(axis=1, keepdims=True)
        return seen / total[self.slot], unseen / total

    def _urn(self, variety: float) -> Floats:
        """How much likelier the wrong words are once this option is not among them."""
        said, total = self.said, self.slot_said[self.slot].astype(int)
        rising = gammaln(variety + np.arange(total.max(initial=0) + 1))
        gain: Floats = (
            rising[total] - rising[total - said] - gammaln(np.maximum(said, 1)) - np.log(variety)
        )
        return gain

    def _variety(self, right: Floats, is_word: Floats) -> float:
        said, total = self.said, self.slot_said
        alike = (is_word[self.slot] - right) @ (said * (said - 1))
        others = total[self.slot] - said
        unseen = is_word - self.by_slot @ right
        pairs = right @ (others * (others - 1)) + unseen @ (total * (total - 1))
        return float((pairs - alike + 4 * _PRIOR_SLOTS) / (alike + 2 * _PRIOR_SLOTS))


def _next_error(error: Floats, errors: Floats, exposure: Floats) -> Floats:
    """A Newton step, with each person held near the crowd and the crowd near the usual rate."""
    rate = expit(error[:, None] + _HARDNESS)
    information = (exposure * rate * (1 - rate)).sum(axis=1)
    known = information / (information + 1)
    crowd = (known @ error + logit(_USUAL_ERROR)) / (known.sum() + 1)
    slope = errors - (exposure * rate).sum(axis=1) - (error - crowd)
    moved: Floats = error + np.clip(slope / (information + 1), -1, 1)
    return moved


def _incidence(rows: Ints, columns: Ints, height: int, width: int) -> "csr_array[np.float64]":
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(height, width))
