"""The sequential test that pauses a person on their gold answers."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import exp, lgamma, log, sqrt
from typing import NamedTuple

import numpy as np

from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.cusum import FEWEST_MISSES, HORIZON, Cusum, design

HIGHEST_LEVEL = 0.95
"""However good the crowd is, nobody is held to more unless the lead asks for it."""
_PEER_WEIGHT = 80
"""People differ, so one peer's record never weighs more than this many answers."""
_GUESSER_SHARES = np.array([0.001, 0.1, 0.3, 0.6])
_GUESSER_ODDS = np.array([0.6, 0.25, 0.1, 0.05])
_HABIT_RISK = 0.1
"""The share of the risk that goes to the test for giving one answer to everything."""
_HABIT_WINDOW = 20
_HABIT_LAPSES = 0.05
_PRIOR_WEIGHT = 0.25


class Tally(NamedTuple):
    passed: int
    seen: int


class GoldAnswer(NamedTuple):
    passed: bool
    others: Tally
    """How other people who are not paused did on the same gold task."""
    given: Hashable = None
    truth: Hashable = None
    """The answer and the gold as comparable keys. A skip is given as None."""


@dataclass(frozen=True)
class Bar:
    """The two accuracies on gold that the test tells apart."""

    good: float
    chance: float


@dataclass(frozen=True)
class Verdict:
    pause: bool
    suspicion: float
    """How far the evidence has come toward a pause, from 0 to 1."""
    reason: str
    """Plain words for the person and the lead, which give no gold away."""

    @property
    def slipping(self) -> bool:
        return self.suspicion >= 0.5


@dataclass(frozen=True)
class Risk:
    false_pause: float
    """The chance of pausing a good annotator within 100 gold questions."""
    gold_to_catch: int | None
    """The median number of gold questions before a guesser is paused; None past 100."""


def set_bar(peers: Sequence[Tally], chance: float, rules: Rules) -> Bar:
    """What counts as good, from the gold tallies of the other people who are not paused."""
    # Whole percents, so that few tests are ever designed.
    chance = min(max(round(chance, 2), 0.01), 0.9)
    lowest = round(chance + 0.3 * min(0.5, 1 - chance), 2)
    if rules.pause_level is not None:
        return Bar(max(rules.pause_level, lowest), chance)
    return Bar(_crowd_level(peers, chance, lowest), chance)


def _crowd_level(peers: Sequence[Tally], chance: float, lowest: float) -> float:
    """A cautious estimate of the accuracy of those peers who are not guessing."""
    levels = np.arange(round(100 * lowest), 100) / 100
    peers = [peer for peer in peers if peer.seen]
    records = Counter(peers)
    passed, seen = np.array(list(records), float).reshape(-1, 2).T
    weight = _PEER_WEIGHT / (_PEER_WEIGHT + seen)
    advantage = np.outer(np.log(levels / chance), weight * passed)
    advantage += np.outer(np.log((1 - levels) / (1 - chance)), weight * (seen - passed))
    shares = _GUESSER_SHARES[:, None, None]
    fit = np.log(shares + (1 - shares) * np.exp(advantage)) @ np.array(list(records.values()))
    belief = np.cumsum(_GUESSER_ODDS @ np.exp(fit - fit.max()))
    # A low quantile, and lower for few peers, whose luck would otherwise be a colleague's risk.
    quantile = 0.04 + 0.4 * len(peers) / (len(peers) + 20)
    return min(float(levels[np.searchsorted(belief, quantile * belief[-1])]), HIGHEST_LEVEL)


def _tests(bar: Bar, rules: Rules) -> tuple[Cusum, Cusum]:
    """The test for guessing, and the test for giving one answer to everything."""
    return (
        design(bar.good, bar.chance, rules.pause_risk * (1 - _HABIT_RISK)),
        design(bar.good, min(_HABIT_LAPSES, bar.chance), rules.pause_risk * _HABIT_RISK),
    )


def judge(
    history: Sequence[GoldAnswer], bar: Bar, rules: Rules, prior: Tally | None = None
) -> Verdict:
    """Weigh a person's gold answers, oldest first. `prior` is their record in other projects."""
    test, habit_test = _tests(bar, rules)
    passed, seen = prior or (0, 0)
    guessing = test.progress(
        (-test.hit if a.passed else test.miss * _blame(a.others, bar) for a in history),
        _PRIOR_WEIGHT * ((seen - passed) * test.miss - passed * test.hit),
    )
    repeating = _repeating(history, bar, habit_test)
    missed = sum(not answer.passed for answer in history)
    # The bar moves with the crowd, and a right answer must never be what tips someone over it.
    pause = max(guessing, repeating) >= 1 and missed >= FEWEST_MISSES and not history[-1].passed
    reason = f"Missed {missed} of {len(history)} check questions"
    if pause and guessing < 1:
        reason += ", by giving the same answer whatever the task"
    elif pause and len(history) > _HABIT_WINDOW:
        lately = sum(not answer.passed for answer in history[-_HABIT_WINDOW:])
        reason += f", and {lately} of the last {_HABIT_WINDOW}"
    return Verdict(pause, 1.0 if pause else min(max(guessing, repeating), 0.99), f"{reason}.")


def _repeating(history: Sequence[GoldAnswer], bar: Bar, test: Cusum) -> float:
    """Progress on the gold where the person's usual answer is wrong, however rare that is."""
    recent = Counter(a.given for a in history[-_HABIT_WINDOW:] if a.given is not None)
    return max(
        (
            test.progress(
                test.miss * _blame(a.others, bar) if a.given == habit else -test.hit
                for a in history
                if a.truth != habit and not (a.passed and a.given == habit)
            )
            for habit, count in recent.items()
            if 2 * count >= recent.total()
        ),
        default=0.0,
    )


def _blame(others: Tally, bar: Bar) -> float:
    """How much a miss counts: in full, unless others clearly find this gold task hard too."""
    luck = 0.5 + 2 * sqrt(others.seen * bar.good * (1 - bar.good))
    expected = (others.passed + luck + 3 * bar.good) / (others.seen + 3)
    if expected >= bar.good:
        return 1.0
    surprise = log((1 - bar.chance) / (1 - expected))
    return max(0.0, surprise / log((1 - bar.chance) / (1 - bar.good)))


def stated_risk(bar: Bar, rules: Rules) -> Risk:
    """What the rule does at this bar. The two tests' risks are added, so the sum is a bound."""
    tests = _tests(bar, rules)
    false_pause = sum(float(test.alarm_by(bar.good)[-1]) for test in tests)
    median = int(np.searchsorted(tests[0].alarm_by(bar.chance), 0.5 - 1e-9)) + 1
    return Risk(max(0.0, false_pause), median if median <= HORIZON else None)


def is_suspect(tally: Tally, bar: Bar) -> bool:
    """Whether so many people who are not paused miss a gold task that it may be wrong.

    A one-sided binomial test, at 5%, against a hard task that half of them would pass. Less is
    expected of a weak crowd, unless next to nobody passes.
    """
    passed, seen = tally
    hard = min(0.5, bar.good if 8 * passed > seen else max(bar.good, 0.4))
    if passed >= hard * seen:
        return False
    ways = (lgamma(seen + 1) - lgamma(k + 1) - lgamma(seen - k + 1) for k in range(passed + 1))
    tail = sum(exp(w + k * log(hard) + (seen - k) * log(1 - hard)) for k, w in enumerate(ways))
    return tail < 0.05
