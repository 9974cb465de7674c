"""The confusion half of `auto`: who mistakes which class for which, on clear and unclear tasks.

Each person's matrix is shrunk toward the crowd's, scaled to that person's error rate. The tasks
of each class are of two sorts that shift everyone's answers together, so that a shared mistake is
not read as many independent ones (after Li, Rubinstein and Cohn, "Exploiting worker correlation
for label aggregation in crowdsourcing", ICML 2019).
"""

from dataclasses import dataclass

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.aggregation.choices.matrices import Links, rates
from crowdqc_plugin.answers import Floats

CROWD_PULL = 8.0
"""How many answers the crowd's pattern counts for in each row of a person's matrix."""
LASTING_PULL = 0.25
"""And for each answer, this many more: agreement alone never proves a person near perfect."""
MOST_GOLD_WEIGHT = 4.0
MOST_SAY = 20.0
"""The most answers that one person counts for in each row of the crowd's matrix."""
FULL_MATRIX = 40
"""After this many answers, a person's leaning counts for half."""


@dataclass(frozen=True)
class Reading:
    scores: Floats
    """Log chances by truth and task, up to a constant for each task."""
    clear: Floats
    """By truth and task, the chance that the task is of the clear sort."""
    confusion: Floats


class Habits:
    def __init__(self, ballots: Ballots) -> None:
        self.links = Links(ballots)
        self._shape = (ballots.width, ballots.tasks)
        self._teaches = _lesson_weights(ballots)
        self._once = 1 / self._teaches.clip(1) if (self._teaches > 1).any() else None

    def read(self, chances: Floats, clear: Floats, skill_pull: float) -> Reading:
        """Learn from the chances so far, and score each task by what the other tasks taught."""
        links, width = self.links, self._shape[0]
        truth = chances.reshape(self._shape) * self._teaches
        on_clear = truth * clear
        counts, clear_counts = links.count(truth), links.count(on_clear)
        pull = CROWD_PULL + LASTING_PULL * counts.sum(axis=1, keepdims=True)
        expected = _expected(counts, skill_pull / 3)
        # Gold's extra weight would make luck look like a leaning.
        plain = counts if self._once is None else links.count(truth * self._once)
        smoothed = counts + pull * rates(expected * _leanings(plain, expected))
        confusion = rates(smoothed)
        sizes, clear_sizes = truth.sum(axis=1), on_clear.sum(axis=1)
        del on_clear

        scores = links.total(np.log(_shifted(confusion, counts - clear_counts)))
        scores += np.log(sizes - clear_sizes + 3).reshape(width, 1)
        gap = links.total(np.log(_shifted(confusion, clear_counts)))
        gap += np.log(clear_sizes + 3).reshape(width, 1)
        gap -= scores
        scores += np.maximum(gap, 0)
        either = 1 + np.exp(-np.abs(gap))
        scores += np.log(either)
        truth *= links.total(_own_influence(counts, links.count(truth * truth), smoothed))
        scores -= truth
        return Reading(scores, np.where(gap > 0, 1, either - 1) / either, confusion)


def _lesson_weights(ballots: Ballots) -> Floats:
    """How much each task counts. Gold counts for more where agreement would drown it out."""
    votes, is_gold = ballots.votes, ballots.is_gold
    fifth = votes[ballots.checked].sum() / 5 / max(1, votes[is_gold].sum())
    weights = np.where(is_gold, np.clip(fifth, 1, MOST_GOLD_WEIGHT), ballots.checked)
    # Gold with several right labels has no row in a matrix.
    accepted = np.bincount(ballots.cells.task[ballots.accepted], minlength=ballots.tasks)
    return np.where(accepted > 1, 0, weights)


def _expected(counts: Floats, slips_assumed: float) -> Floats:
    """The crowd's matrix, with its mistakes made as often as each person makes them."""
    width = len(counts)
    same = np.eye(width)
    seen = counts.sum(axis=1)
    crowd = rates(np.einsum("tlw,tw->tl", counts, 1 / (1 + seen / MOST_SAY)) + width * same + 1)
    slips = 1 - crowd.diagonal()
    proneness = (seen.sum(axis=0) - counts.trace() + slips_assumed) / (slips @ seen + slips_assumed)
    wrong = np.outer(slips, proneness).clip(0.005, 0.95)
    expected = rates(crowd * (1 - same))[:, :, None] * wrong[:, None, :]
    expected[np.arange(width), np.arange(width)] = 1 - wrong
    return np.asarray(expected)


def _leanings(counts: Floats, expected: Floats) -> Floats:
    """How much more often than `expected` each person gives each answer.

    A favourite answer shows long before a matrix fills, since it takes no truth to see it. It is
    believed as far as the crowd's leanings exceed luck, and gives way as the matrix fills.
    """
    given, foreseen = counts.sum(axis=0), np.einsum("tlw,tw->lw", expected, counts.sum(axis=1))
    answers, say = given.sum(axis=0), 1 / (foreseen + 4) ** 2
    excess = (given - foreseen) ** 2 - foreseen * (1 - foreseen / (answers + 1e-9))
    spread = (say * excess).sum() / ((say * foreseen**2).sum() + 3)
    pull = 1 / np.clip(3 * spread, 1e-3, 2)
    return np.asarray(((given + pull) / (foreseen + pull)) ** (1 / (1 + answers / FULL_MATRIX)))


def _shifted(confusion: Floats, counts: Floats) -> Floats:
    """Everyone's matrix, shifted alike to match the `counts` on one sort of task."""
    foreseen = np.einsum("tlw,tw->tl", confusion, counts.sum(axis=1))
    return rates(confusion * ((counts.sum(axis=2) + 1) / (foreseen + 1))[:, :, None])


def _own_influence(counts: Floats, squares: Floats, smoothed: Floats) -> Floats:
    """How much a task raises an entry's logarithm, for each unit that it adds to the count.

    Taken at the entry's typical contribution, this makes leaving a task out a sparse product. It
    is exact where it matters most, for an entry that rests on one answer.
    """
    typical = (squares + 1e-18) / (counts + 1e-9)
    rows = smoothed.sum(axis=1, keepdims=True)
    return np.asarray((np.log1p(-typical / rows) - np.log1p(-typical / smoothed)) / typical)
