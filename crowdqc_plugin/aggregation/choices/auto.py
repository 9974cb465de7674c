"""The default: each person's skill and their habits, weighed by how much the votes can tell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.choices.calibration import calibrate
from crowdqc_plugin.aggregation.choices.cells import TIE, Grid
from crowdqc_plugin.aggregation.choices.habits import Habits
from crowdqc_plugin.aggregation.choices.matrices import spammer_scores
from crowdqc_plugin.aggregation.choices.self_reports import sureness, worth_of_sureness
from crowdqc_plugin.aggregation.choices.skill import Skills, without_own_vote
from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.answers import Flags, Floats, Label

MOST_ROUNDS = 12
TOLERANCE = 5e-4
EVEN = 0.1
"""Equal numbers of votes are a tie if their weights are this close, in log odds."""


@dataclass(frozen=True)
class Belief:
    chances: Floats
    """On gold too, what the votes alone say."""
    clear: Floats
    accuracy: Floats


@dataclass(frozen=True)
class Restart:
    belief: Belief
    classes: Sequence[Label]
    evidence: Floats


class _Model:
    """Keeps the latest round's workings, which only the last round's callers need."""

    scores: Floats
    weight: Floats
    confusion: Floats
    bonus: Floats | float = 0.0

    def __init__(self, ballots: Ballots) -> None:
        self.ballots = ballots
        self.skills = Skills(ballots)
        self.skills.anchor()
        self.habits = Habits(ballots) if isinstance(ballots.cells, Grid) else None
        # Few votes cannot tell a person's bias from a class's rarity, so skill keeps half the say.
        self.skill_share = 1.5 / ballots.votes.clip(3, 15)
        self.sureness = sureness(ballots)

    def step(self, belief: Belief) -> Belief:
        ballots, clear = self.ballots, belief.clear
        accuracy, elsewhere, pull = self.skills.fit(belief.chances)
        self.weight = ballots.vote_weight(elsewhere)
        del elsewhere
        self.scores = ballots.cells.tally(self.weight)
        if self.habits:
            reading = self.habits.read(ballots.clamped(belief.chances), clear, pull)
            clear, self.confusion = reading.clear, reading.confusion
            rows = self.scores.reshape(clear.shape)
            rows *= self.skill_share
            rows += (1 - self.skill_share) * reading.scores
        if self.sureness is not None:
            self.bonus = self.sureness * worth_of_sureness(
                self.sureness, ballots.right(belief.chances)
            )
            self.scores += ballots.cells.tally(self.bonus)
        return Belief(ballots.cells.softmax(self.scores), clear, accuracy)

    def credit(self, chances: Floats) -> Floats:
        ballots, weight = self.ballots, self.weight
        if self.habits:
            hit = np.einsum("ttw->tw", self.confusion)
            false_alarm = (self.confusion.sum(axis=0) - hit) / (ballots.width - 1)
            habit = np.log(hit / false_alarm).ravel()[self.habits.links.column]
            weight = habit + self.skill_share[ballots.task] * (weight - habit)
        return without_own_vote(chances[ballots.cells.of_answer], weight + self.bonus)

    def even_splits(self, chances: Floats) -> Flags:
        """Tasks where only the classes' rarity parts equally many, equally good people."""
        cells = self.ballots.cells
        leads = cells.leaders(chances)

        def gap(tally: Floats) -> Floats:
            leader = cells.reduce(np.maximum, np.where(leads, tally, -np.inf))
            return np.abs(tally - cells.spread(leader))

        votes = cells.tally()
        # The fit can favour one of two people with the very same record, through their classes.
        records = self.skills.fit(cells.shares(votes)).elsewhere + self.bonus
        even = (gap(cells.tally(self.weight + self.bonus)) < EVEN) | (
            gap(cells.tally(records)) < TIE
        )
        return cells.reduce(np.add, (even & (gap(votes) == 0)).astype(float)) > 1


def auto(ballots: Ballots, start: Any = None) -> Estimate:
    model = _Model(ballots)
    belief, rounds = _first_belief(ballots, start)
    belief = settle(model.step, belief, lambda b: b.accuracy, TOLERANCE, rounds).state
    details = {"spammer_score": spammer_scores(model.confusion)} if model.habits else {}
    return Estimate(
        calibrate(ballots, belief.chances, model.scores, model.weight),
        worker_details=details,
        credit=model.credit(belief.chances),
        tied=model.even_splits(belief.chances),
        state=Restart(belief, ballots.classes, _evidence(ballots)),
    )


def _evidence(ballots: Ballots) -> Floats:
    """A number for each task that changes when it gains or loses a vote or gold."""
    return np.asarray(ballots.votes + ballots.is_gold / 2)


def _first_belief(ballots: Ballots, start: Any) -> tuple[Belief, int]:
    """Where to begin, and the most rounds that it is worth going on from there."""
    cells, shares = ballots.cells, ballots.vote_shares()
    clear = shares.reshape(cells.shape) if isinstance(cells, Grid) else np.zeros(0)
    cold = Belief(shares, clear, np.zeros(ballots.workers))
    if not (
        isinstance(start, Restart)
        and start.classes == ballots.classes
        and start.belief.clear.shape == clear.shape
        and clear.size
    ):
        return cold, MOST_ROUNDS
    changed = start.evidence != _evidence(ballots)
    known = start.belief.accuracy[: ballots.workers]
    accuracy = np.r_[known, np.full(ballots.workers - len(known), np.median(known))]
    guess = cells.softmax(cells.tally(ballots.vote_weight(accuracy)[ballots.worker]))
    chances = np.where(
        changed, guess.reshape(clear.shape), start.belief.chances.reshape(clear.shape)
    )
    warm = replace(
        cold, chances=chances.ravel(), clear=np.where(changed, clear, start.belief.clear)
    )
    news = np.abs(start.evidence - _evidence(ballots)).sum() / len(ballots)
    return warm, min(MOST_ROUNDS, 2 + int(MOST_ROUNDS * news))
