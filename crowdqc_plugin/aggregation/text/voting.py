"""Decide each slot from its votes, while learning how often each person errs.

A person's chance of an error rises with the hardness of the slot. An error leaves the word out
or gives a wrong one, and wrong words attract more of the same, as in the urn of Lin, Mausam and
Weld (2012). The true word may be one that nobody gave. Fitted by EM.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, gammaln, log_expit, logit

from crowdqc_plugin.aggregation.convergence import Settled, settle
from crowdqc_plugin.aggregation.tallies import highest, shrunk
from crowdqc_plugin.aggregation.text.alignment import NOTHING, Grid
from crowdqc_plugin.answers import Answers, Floats, Ints

_HARDNESS = np.array([[-2.0], [0.0], [2.0]])  # Added to a person's log-odds of an error.
_USUAL_MIX = np.array([[0.4], [0.4], [0.2]])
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
    """Hardness by tasks: the share of such slots."""
    insertion: float
    """Added words for each error on a true word."""
    variety: float
    """The odds that two wrong words in one slot differ."""
    chance: Floats
    """For each option, that it is the truth."""

    def error_rate(self) -> Floats:
        rate: Floats = self.mix.mean(axis=1) @ expit(self.error + _HARDNESS)
        return rate

    def weight(self) -> Floats:
        """For each worker, the log-odds that their vote adds to a word."""
        weight: Floats = np.maximum(np.log1p(self.variety) - logit(self.error_rate()), 0.1)
        return weight


def vote(answers: Answers, grid: Grid, gold: GoldErrors, start: Beliefs | None) -> Settled[Beliefs]:
    """Without `start`, a rough fit, to be refined on a better alignment."""
    workers = len(answers.workers)
    first = start or Beliefs(
        error=np.full(workers, logit(_USUAL_ERROR)),
        omission=np.full(workers, 0.3),
        mix=np.tile(_USUAL_MIX, len(answers.tasks)),
        insertion=0.3,
        variety=2.0,
        chance=np.zeros(0),
    )
    step = _Election(answers, grid, gold).step
    return settle(step, first, Beliefs.error_rate, 2e-3 if start else 2e-2, 200)


class _Election:
    """The sums that stay the same from round to round. Tables have a row for each hardness."""

    def __init__(self, answers: Answers, grid: Grid, gold: GoldErrors) -> None:
        self.grid, self.gold, self.slot = grid, gold, grid.option_slot
        options, slots = len(self.slot), len(grid.slot_task)
        voter = answers.worker[grid.vote_row]
        self.empty = grid.option_word == NOTHING
        self.gaps = np.flatnonzero(self.empty)
        self.backers = _incidence(grid.vote_option, voter, options, len(answers.workers))
        self.gap_backers = self.backers[self.gaps]
        self.by_slot = _incidence(self.slot, np.arange(options), slots, options)
        self.by_task = _incidence(grid.slot_task, np.arange(slots), len(answers.tasks), slots)
        self.voters = _incidence(
            answers.task, answers.worker, len(answers.tasks), len(answers.workers)
        )
        self.said = np.bincount(grid.vote_option) * ~self.empty
        self.slot_said = self.by_slot @ self.said
        # A lone answer agrees with itself, which says nothing of its author.
        self.shared = answers.votes()[grid.slot_task] > 1

    def step(self, beliefs: Beliefs) -> Beliefs:
        seen, unseen = self._posterior(beliefs)
        chance = seen.sum(axis=0)
        counted = self.shared[self.slot] & ~self.empty
        is_word = _sums(self.by_slot, seen * counted) + unseen * self.shared
        any_word, right = is_word.sum(axis=0), chance * counted
        wrong = any_word[self.slot] - right
        errors, omitted = self.backers.T @ wrong, self.gap_backers.T @ wrong[self.gaps]
        inserted = chance[self.gaps] @ self.slot_said[self.slot[self.gaps]]
        insertion = (inserted + 0.3 * _PRIOR_SLOTS) / (errors.sum() + _PRIOR_SLOTS)
        mix = (is_word.sum(axis=1, keepdims=True) + 50 * _USUAL_MIX) / (any_word.sum() + 50)
        task_mix = _sums(self.by_task, is_word) + _PRIOR_SLOTS * mix
        exposure = _sums(self.backers.T, is_word.take(self.slot, axis=1)) + self.gold.seen * mix
        return Beliefs(
            error=_next_error(beliefs.error, errors + self.gold.wrong, exposure),
            omission=shrunk(omitted, errors, 0.3, _PRIOR_SLOTS),
            mix=task_mix / task_mix.sum(axis=0),
            insertion=min(insertion, 1.0),
            variety=self._variety(right, any_word),
            chance=chance,
        )

    def _posterior(self, beliefs: Beliefs) -> tuple[Floats, Floats]:
        """That each option is true, and that none in its slot is."""
        odds, gaps, gap_slot = beliefs.error + _HARDNESS, self.gaps, self.slot[self.gaps]
        changed = log_expit(odds) + np.log1p(-beliefs.omission)
        omitted = log_expit(odds) + np.log(beliefs.omission)
        added = odds + np.log(beliefs.insertion)
        # Each case is first reckoned as if every voter had given a wrong word, then put right.
        all_changed, all_added = (
            _sums(self.by_task.T, _sums(self.voters, x)) for x in (changed, log_expit(added))
        )
        unseen = all_changed
        unseen[:, gap_slot] += _sums(self.gap_backers, omitted - changed)
        seen = unseen.take(self.slot, axis=1) + _sums(self.backers, log_expit(-odds) - changed)
        seen += self._urn(beliefs.variety)
        seen[:, gaps] = all_added[:, gap_slot] - _sums(self.gap_backers, added)

        top = np.maximum(highest(self.slot, seen.max(axis=0), len(self.shared)), unseen.max(axis=0))
        prior = beliefs.mix.take(self.grid.slot_task, axis=1)
        seen = np.exp(seen - top[self.slot]) * prior.take(self.slot, axis=1)
        unseen = np.exp(unseen - top) * prior
        total = self.by_slot @ seen.sum(axis=0) + unseen.sum(axis=0)
        return seen / total[self.slot], unseen / total

    def _urn(self, variety: float) -> Floats:
        """How much likelier the wrong words are once this option is not among them."""
        said, total = self.said, self.slot_said[self.slot].astype(int)
        counts = np.arange(total.max(initial=0) + 1)
        rising, alike = gammaln(variety + counts), gammaln(counts.clip(1)) + np.log(variety)
        gain: Floats = rising[total] - rising[total - said] - alike[said]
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
    rate = expit(error + _HARDNESS)
    information = (exposure * rate * (1 - rate)).sum(axis=0)
    known = information / (information + 1)
    crowd = (known @ error + logit(_USUAL_ERROR)) / (known.sum() + 1)
    slope = errors - (exposure * rate).sum(axis=0) - (error - crowd)
    moved: Floats = error + np.clip(slope / (information + 1), -1, 1)
    return moved


def _sums(incidence: Any, table: Floats) -> Floats:
    return np.array([incidence @ row for row in table])


def _incidence(rows: Ints, columns: Ints, height: int, width: int) -> "csr_array[np.float64]":
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(height, width))
