"""How each person tags a piece of text, given its true tag and their own tag on the piece before.

After Simpson and Gurevych (2019), "A Bayesian approach for sequence tagging with crowds", but with
a tag taken as two choices, so that a few answers are enough: a step (stay outside, begin or go on)
and, on beginning, a class. A person's habits on one class lean on their habits on all, and those
on the crowd's.
"""

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import sums
from crowdqc_plugin.answers import Floats, Ints

STRENGTH = 20
"""How many pieces each level of habits counts for in the next."""
PRIOR_RIGHT_CLASS = 0.9

# Outside, begin and go on. By the true step, and by whether the person was outside any span, in a
# span of the true class, or in another.
PRIOR_STEPS = np.array(
    [
        [[0.98, 0.02, 0.0], [0.80, 0.02, 0.18], [0.80, 0.02, 0.18]],
        [[0.15, 0.85, 0.0], [0.10, 0.87, 0.03], [0.10, 0.87, 0.03]],
        [[0.80, 0.20, 0.0], [0.08, 0.02, 0.90], [0.10, 0.10, 0.80]],
    ]
)


class Habits:
    """Works on cases: the distinct triples of a person, their previous tag and their tag."""

    def __init__(self, worker: Ints, before: Ints, tag: Ints, classes: int) -> None:
        people, self._worker = np.unique(worker, return_inverse=True)
        truths = np.arange(2 * classes + 1)
        self._true_step, self._true_name = _step(truths), _name(truths)
        self._shape = (len(people), len(truths), 3, 3)
        same = _name(before)[:, None] == self._true_name
        context = np.where(before[:, None] == 0, 0, np.where(same, 1, 2))
        index = (self._worker[:, None], truths, context, _step(tag)[:, None])
        self._step_index = np.ravel_multi_index(index, self._shape)
        self._begins = np.flatnonzero(tag % 2)
        naming = self._worker[self._begins] * classes + _name(tag[self._begins])
        self._namings, self._naming = np.unique(naming, return_inverse=True)
        self._classes = classes

    def log_chances(self, counts: Floats) -> Floats:
        """Of each case under each true tag, from how often each was seen under each."""
        chances = self._steps(counts)
        if self._classes > 1:
            chances[self._begins] *= self._names(counts[self._begins])
        return np.log(chances)

    def _steps(self, counts: Floats) -> Floats:
        size = int(np.prod(self._shape))
        by_tag = sums(self._step_index.ravel(), counts.ravel(), size).reshape(self._shape)
        by_step = np.stack([by_tag[:, self._true_step == s].sum(axis=1) for s in range(3)], axis=1)
        person = _leaning(by_step, _leaning(by_step.sum(axis=0), PRIOR_STEPS))
        return _leaning(by_tag, person[:, self._true_step]).ravel()[self._step_index]

    def _names(self, counts: Floats) -> Floats:
        """Each person names each class rightly with some chance, and otherwise confuses it."""
        classes, people = self._classes, self._shape[0]
        worker, given = np.divmod(self._namings, classes)
        by_name = sums(self._naming, counts[:, 1::2] + counts[:, 2::2], len(given))
        right = given[:, None] == np.arange(classes)
        tallies = np.dstack([sums(worker, by_name * side, people) for side in (right, ~right)])
        prior = np.array([PRIOR_RIGHT_CLASS, 1 - PRIOR_RIGHT_CLASS])
        person = _leaning(tallies.sum(axis=1), _leaning(tallies.sum(axis=(0, 1)), prior))
        skill = _leaning(tallies, person[:, None])[worker]
        evenly = (1 - np.eye(classes)) / (classes - 1)
        crowd = _leaning(sums(given, by_name * ~right, classes).T, evenly).T[given]
        confusion = (by_name + STRENGTH * crowd) / (tallies[worker, :, 1] + STRENGTH)
        named = np.where(right, skill[..., 0], skill[..., 1] * confusion)
        invented = _leaning(sums(given[self._naming], counts[:, 0], classes), np.array(1 / classes))
        chances: Floats = np.column_stack([invented[given], named.repeat(2, axis=1)])[self._naming]
        return chances


def _leaning(counts: Floats, prior: Floats) -> Floats:
    shares: Floats = (counts + STRENGTH * prior) / (counts.sum(axis=-1, keepdims=True) + STRENGTH)
    return shares


def _step(tag: Ints) -> Ints:
    return np.where(tag == 0, 0, 2 - tag % 2)


def _name(tag: Ints) -> Ints:
    return (tag - 1) // 2
