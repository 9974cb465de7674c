"""One accuracy for each person, shrunk toward the crowd's and blind to the answer it weighs."""

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.answers import Floats

CROWD_PULL = 6.0
"""How many answers the crowd's accuracy counts for in each person's."""


class Skills:
    def __init__(self, ballots: Ballots) -> None:
        self.ballots = ballots
        # A lone vote would only confirm whatever is already believed of its author.
        self._counts = ballots.checked[ballots.task]
        self.checked = ballots.by_worker(self._counts.astype(float))
        self._others = (self.checked + CROWD_PULL)[ballots.worker] - self._counts

    def fit(self, chances: Floats) -> tuple[Floats, Floats]:
        """Each person's accuracy, and for each answer their accuracy on the other tasks."""
        ballots = self.ballots
        right = ballots.right(chances)
        right *= self._counts
        passed, seen = ballots.by_worker(right), self.checked + CROWD_PULL
        # Until a few people are known, a crowd is taken to know a little over half its answers.
        expected = 0.55 + 0.45 / ballots.width
        crowd = ((passed / seen).sum() + 2 * expected) / ((self.checked / seen).sum() + 2)
        passed += CROWD_PULL * crowd
        elsewhere = passed[ballots.worker]
        elsewhere -= right
        elsewhere /= self._others
        return passed / seen, elsewhere


def credit(ballots: Ballots, chances: Floats) -> Floats:
    """Each answer's chance of being right by the other votes on its task, weighed by skill."""
    weight = ballots.vote_weight(Skills(ballots).fit(chances)[1])
    cells = ballots.cells
    return without_own_vote(cells.softmax(cells.tally(weight))[cells.of_answer], weight)


def without_own_vote(chance: Floats, weight: Floats) -> Floats:
    """Take `weight` off the log odds of `chance`."""
    return np.asarray(chance / (chance + (1 - chance) * np.exp(weight)))
