"""The sequential test that pauses a person on their gold answers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import log
from statistics import median
from typing import NamedTuple

from crowdqc_plugin.rules import Rules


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


def set_bar(peers: Sequence[Tally], chance: float, rules: Rules) -> Bar:
    """What counts as good, from the gold tallies of the other people who are not paused."""
    rates = [(peer.passed + 1.6) / (peer.seen + 2) for peer in peers if peer.seen]
    good = rules.pause_level or (median(rates) if rates else 0.8)
    return Bar(max(good, chance + (1 - chance) * 0.3), chance)


def judge(
    history: Sequence[GoldAnswer], bar: Bar, rules: Rules, prior: Tally | None = None
) -> Verdict:
    """Weigh a person's gold answers, oldest first. `prior` is their record in other projects."""
    limit, evidence = log(8 / rules.pause_risk), 0.0
    hit, miss = log(bar.chance / bar.good), log((1 - bar.chance) / (1 - bar.good))
    for answer in history:
        evidence = max(0, evidence + (hit if answer.passed else miss))
    missed = sum(not answer.passed for answer in history)
    reason = f"Missed {missed} of {len(history)} check questions."
    return Verdict(evidence >= limit, min(1, evidence / limit), reason)


@dataclass(frozen=True)
class Risk:
    false_pause: float
    """The chance of pausing a good annotator within 100 gold questions."""
    gold_to_catch: int | None
    """The median number of gold questions before a guesser is paused; None past 100."""


def is_suspect(tally: Tally, bar: Bar) -> bool:
    """Whether so many people who are not paused miss a gold task that it may be wrong."""
    return tally.seen >= 5 and tally.passed < tally.seen * bar.good / 2
