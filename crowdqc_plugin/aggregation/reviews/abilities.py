"""The creation stage (Baba and Kashima 2013): quality is the author's ability plus luck.

Beliefs are normal, and are passed around as in belief propagation. How much authors and outputs
vary is learnt from the reviews, so authorship counts for nothing where it predicts nothing.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from crowdqc_plugin.aggregation.reviews.outputs import Outputs
from crowdqc_plugin.aggregation.tallies import means, total
from crowdqc_plugin.answers import Floats, Ints


@dataclass(frozen=True)
class Spread:
    """The variance of some effects, with a prior `guess` that is worth `weight` exact ones."""

    value: float
    guess: float
    weight: float

    def given(self, squares: float, measured: float) -> Self:
        """MacKay's (1992) update, from the estimates' squares and how many are pinned down."""
        value = (squares + self.weight * self.guess) / (measured + self.weight)
        return replace(self, value=float(value))


@dataclass(frozen=True)
class Effects:
    """Effects around 0, each seen in several rows, such as an author's in their outputs."""

    owner: Ints
    spread: Spread
    mean: Floats
    variance: Floats
    mean_elsewhere: Floats
    """For each row, its owner's effect as the other rows tell."""
    variance_elsewhere: Floats

    @classmethod
    def unknown(cls, owner: Ints, owners: int, guess: float) -> Self:
        mean, variance = np.zeros(owners), np.full(owners, guess)
        return cls(owner, Spread(guess, guess, 1), mean, variance, mean[owner], variance[owner])

    def given(self, precision: Floats, pull: Floats) -> Self:
        """After each row has shown the value `pull / precision` with that precision."""
        owner, prior = self.owner, 1 / self.spread.value
        known, pulled = (total(owner, x, len(self.mean)) for x in (precision, pull))
        variance = 1 / (known + prior)
        mean, elsewhere = pulled * variance, 1 / (known[owner] - precision + prior)
        spread = self.spread.given(float(mean @ mean), float(known @ variance))
        return type(self)(
            owner, spread, mean, variance, (pulled[owner] - pull) * elsewhere, elsewhere
        )


def blurred(
    precision: Floats, pull: Floats, mean: Floats, variance: Floats
) -> tuple[Floats, Floats]:
    """What evidence about a sum says of one term, given the mean and variance of the rest."""
    passed = 1 / (1 + precision * variance)
    return precision * passed, (pull - precision * mean) * passed


@dataclass(frozen=True)
class Qualities:
    outputs: Outputs
    ability: Effects
    ease: Effects | None
    """Of each task. Only grades can show it."""
    luck: Spread
    mean: Floats
    variance: Floats

    @classmethod
    def unknown(cls, outputs: Outputs, spread: float, *, with_ease: bool) -> Self:
        ability = Effects.unknown(outputs.author, len(outputs.authors), spread / 2)
        ease = Effects.unknown(outputs.task, outputs.tasks, spread / 4) if with_ease else None
        luck, size = Spread(spread / 2, spread / 2, 10), len(outputs)
        return cls(outputs, ability, ease, luck, np.zeros(size), np.full(size, spread))

    def given(self, precision: Floats, pull: Floats) -> Self:
        """One sweep, from what the reviews say of each output."""
        luck, ability, ease = self.luck.value, self.ability, self.ease
        mean, variance = self.outputs.lead * np.sqrt(luck), np.full(len(pull), luck)
        if ease:
            rest = (mean + ability.mean_elsewhere, variance + ability.variance_elsewhere)
            ease = ease.given(*blurred(precision, pull, *rest))
            mean, variance = mean + ease.mean_elsewhere, variance + ease.variance_elsewhere
        ability = ability.given(*blurred(precision, pull, mean, variance))
        mean, variance = mean + ability.mean_elsewhere, variance + ability.variance_elsewhere
        seen, surprise = blurred(precision, pull, mean, variance)
        spread = self.luck.given(luck**2 * float(surprise @ surprise), luck * seen.sum())
        after = (mean + variance * surprise, variance / (1 + precision * variance))
        return type(self)(self.outputs, ability, ease, spread, *after)

    def without(self, output: Ints, precision: Floats, pull: Floats) -> tuple[Floats, Floats]:
        """For each review, the mean and variance of its output's quality had it not been made."""
        variance = self.variance[output]
        free = np.maximum(1 - precision * variance, 1e-3)
        return (self.mean[output] - pull * variance) / free, variance / free

    def contrasts(self) -> Floats:
        """Each quality less its task's mean, which is all that the choice of a winner needs."""
        outputs = self.outputs
        return self.mean - means(outputs.task, self.mean, outputs.tasks)[outputs.task]
