"""When a person asks for work: gold, one of the queue's best tasks, or nothing.

Nothing here fits a model, so a server can call it inside a request.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, TypeVar

from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.pausing import Tally

SHORTLIST = 32
"""How many of the queue's best tasks `pick_task` is shown."""
FRESH = 1.0
"""The priority of a task with no answer. Further answers rank below it, except for checks."""
CHECK = 2.0
"""The priority of a second answer that is bought early, to learn about its first author."""

_ROUTINE_NEW, _ROUTINE_PROVEN, _IN_DOUBT = 0.5, 0.04, 0.9
_ROUTINE_TIGHT = 0.1
"""Some newcomers meet gold even on a tight budget, or the crowd's level would stay unknown."""
_NEW_UNTIL, _LONGEST_TRIAL = 8, 25
_GOLD_TO_SET_BAR = 120
_ROOMY_ANSWERS = 120
_USUAL_LABELS = 3
"""What a task tends to need after its first answer. Twice as much is a roomy budget."""
_ALARMING = 0.8
_LOWEST, _LOW, _BEST = 0.1, 0.3, 0.7
_TRIAL_SHARE, _LEAST_SHARE = 0.3, 0.03
_WEAK, _WEAK_SHARE = 0.75, 0.25
_CROWD = 10
"""A smaller team has no lowest tenth."""

GoldId = TypeVar("GoldId")


@dataclass(frozen=True)
class Person:
    answers: int
    """Paid answers so far, gold included."""
    gold: Tally
    since_gold: int
    """Answers since their last gold."""
    trust: float | None
    """The estimate, proven or not; None before the first fit that includes them."""
    proven: bool
    rank: float | None
    """The share of the active crowd whose trust is lower."""
    suspicion: float
    flagged: bool
    """Whether agreement, speed or repeated answers look wrong."""
    alone: bool = False
    """Whether nobody else has worked lately, so that `selective` has nobody to wait for."""


@dataclass(frozen=True)
class Market:
    tasks: int
    unanswered: int
    """Tasks with neither an answer nor a reservation."""
    spent: int
    left: int | None
    """Labels that the budget can still buy; None without a cap."""
    people: int
    """How many have answered and are not paused."""


class Candidate(NamedTuple):
    priority: float
    confidence: float
    votes: int
    """Counting answers that are reserved or not fitted yet."""


def gold_rate(person: Person, market: Market) -> float:
    """The share of this person's next tasks that should be gold."""
    ahead, spare = _room(person, market)
    new = not person.proven or person.gold.seen < _NEW_UNTIL
    on_trial = new or person.gold.seen < _trial_length(person, market)
    routine = (_ROUTINE_NEW if on_trial else _ROUTINE_PROVEN) * max(ahead, spare) ** 2
    # A guesser's answers are wasted anyway, so doubt is worth settling with little room.
    needed = max(_IN_DOUBT * _doubt(person) ** 2, _ROUTINE_TIGHT * new)
    return max(routine, needed * min(1, max(3 * ahead, spare)))


def _trial_length(person: Person, market: Market) -> float:
    """In gold answers. Misses add to it, and in a small team each must help to set the bar."""
    missed = person.gold.seen - person.gold.passed
    share = _GOLD_TO_SET_BAR / max(1, market.people)
    return min(_LONGEST_TRIAL, max(share, _NEW_UNTIL + 2 * missed))


def _room(person: Person, market: Market) -> tuple[float, float]:
    """From 0 to 1: the work ahead of this person, through which a test pays, and spare budget."""
    if market.left is None:
        return 1, 1
    spare = max(0, market.left - market.unanswered)
    # People are expected to keep the share of the work that they have had so far.
    ahead = spare * (person.answers + 1) / (market.spent + market.people + 1)
    slack = spare / max(1, market.tasks) - _USUAL_LABELS
    return min(1, ahead / _ROOMY_ANSWERS), min(1, max(0, slack / _USUAL_LABELS))


def _doubt(person: Person) -> float:
    """From 0 to 1. Doubt that does not come from gold fades as the person passes gold."""
    unexplained = 6 / (6 + person.gold.passed)
    doubt = min(1, person.suspicion / _ALARMING)
    if person.flagged:
        return max(doubt, unexplained, 0.3)
    lowest = person.proven and person.rank is not None and person.rank < _LOWEST
    return max(doubt, unexplained * lowest)


def wants_gold(person: Person, market: Market, rules: Rules, draw: Random) -> bool:
    """A draw at the gold rate, so that nobody can count their way to the next gold task."""
    rate = gold_rate(person, market)
    if rules.selective and person.proven:
        rate *= _share_of_work(person, market)
    overdue = rate * person.since_gold >= 3
    return draw.random() < (max(rate, 0.5) if overdue else rate)


def pick_gold(unseen: Mapping[GoldId, Hashable], seen: Sequence[Hashable], draw: Random) -> GoldId:
    """One of `unseen`, which maps gold to its answer's key; `seen` has the keys met so far."""
    met = Counter(seen)
    return min(unseen, key=lambda gold: met[unseen[gold]] + 2 * draw.random())


def pick_task(
    person: Person, shortlist: Sequence[Candidate], market: Market, rules: Rules, draw: Random
) -> int | None:
    """An index into `shortlist`, which is best first and not empty, or None for no work now."""
    if rules.selective and draw.random() >= _share_of_work(person, market):
        return None
    if rules.policy != "auto":
        return 0
    if _adds_little(person, market) and not rules.selective and draw.random() >= _WEAK_SHARE:
        return None
    if market.left is not None and market.left <= market.unanswered:
        # What is left of the budget is kept for first answers.
        fresh = next((i for i, task in enumerate(shortlist) if task.votes == 0), None)
        return 0 if fresh is None and shortlist[-1].priority > FRESH else fresh
    trust = person.trust
    if trust is None or shortlist[0].priority >= FRESH:
        return 0
    values = [task.priority * _reach(trust, task.confidence) for task in shortlist]
    return values.index(max(values))


def _adds_little(person: Person, market: Market) -> bool:
    """Whether a tight budget is better spent on nearly anyone else."""
    if person.rank is None or person.trust is None or person.alone or market.people < _CROWD:
        return False
    return person.rank < _LOWEST and person.trust < _WEAK and _room(person, market)[1] < 1


def _reach(trust: float, confidence: float) -> float:
    """The chance that this person is the one who is right, should they dispute the label.

    A weak vote can settle a near tie, and only a strong one can overturn a likely label.
    """
    wins, loses = trust * (1 - confidence), confidence * (1 - trust)
    return wins / max(wins + loses, 1e-12)


def _share_of_work(person: Person, market: Market) -> float:
    """How often `selective` says yes. Never 0, since an estimate may be wrong."""
    if person.rank is None or person.alone or market.people <= 2:
        return 1
    # The best of a small team ranks above all the others, which may be less than this share.
    if person.rank >= min(_BEST, 1 - 1.5 / market.people):
        return 1
    return _LEAST_SHARE if person.proven or person.rank < _LOW else _TRIAL_SHARE
