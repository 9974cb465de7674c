"""One accuracy for each person, shrunk toward the crowd's and blind to the answer it weighs."""

from typing import NamedTuple

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.answers import Floats

CROWD_PULL = 10.0
"""How many answers the crowd's accuracy counts for in each person's, where people differ."""
MOST_PULL = 100.0
"""And where they are all alike."""
PROOF_OF_LIKENESS = 300
"""About how many answers it takes to believe that they are."""


class Skill(NamedTuple):
    accuracy: Floats
    """For each person."""
    elsewhere: Floats
    """For each answer, its author's accuracy on the other tasks."""
    pull: float


class Skills:
    def __init__(self, ballots: Ballots) -> None:
        self.ballots = ballots
        # A lone vote would only confirm whatever is already believed of its author.
        self._counts = ballots.checked[ballots.task]
        self._checked = ballots.records
        self._others = self._checked[ballots.worker] - self._counts
        self._anchor: float | None = None

    def anchor(self) -> None:
        """From now on, hold the pull halfway to what a plain count of the votes suggests.

        Over many rounds, unequal weights make records look unequal, which loosens the pull further.
        """
        right = self.ballots.right(self.ballots.vote_shares()) * self._counts
        self._anchor = self._pull(right, self.ballots.by_worker(right))

    def fit(self, chances: Floats) -> Skill:
        ballots = self.ballots
        right = ballots.right(chances)
        right *= self._counts
        passed = ballots.by_worker(right)
        pull = self._pull(right, passed)
        pull = (pull * (self._anchor or pull)) ** 0.5
        seen = self._checked + pull
        # Until a few people are known, a crowd is taken to know a little over half its answers.
        expected = 0.55 + 0.45 / ballots.width
        room = self._checked + CROWD_PULL
        crowd = ((passed / room).sum() + 2 * expected) / ((self._checked / room).sum() + 2)
        passed += pull * crowd
        elsewhere = passed[ballots.worker]
        elsewhere -= right
        elsewhere /= self._others + pull
        return Skill(passed / seen, elsewhere, pull)

    def _pull(self, right: Floats, passed: Floats) -> float:
        """Stronger where people's records differ little more than luck would make them."""
        checked, total = self._checked, max(1, self._checked.sum())
        mean = passed.sum() / total
        luck = max(right @ right / total - mean**2, 1e-6)
        excess = (passed - mean * checked) ** 2 / luck - checked
        say = 1 / (checked + CROWD_PULL)
        pairs = say @ (checked * (checked - 1)) + PROOF_OF_LIKENESS
        spread = (say @ excess + PROOF_OF_LIKENESS / CROWD_PULL) / pairs
        return float(1 / np.clip(spread, 1 / MOST_PULL, 1 / CROWD_PULL))


def credit(ballots: Ballots, chances: Floats) -> Floats:
    """Each answer's chance of being right by the other votes on its task, weighed by skill."""
    weight = ballots.vote_weight(Skills(ballots).fit(chances).elsewhere)
    cells = ballots.cells
    return without_own_vote(cells.softmax(cells.tally(weight))[cells.of_answer], weight)


def without_own_vote(chance: Floats, weight: Floats) -> Floats:
    """Take `weight` off the log odds of `chance`."""
    return np.asarray(chance / (chance + (1 - chance) * np.exp(weight)))
