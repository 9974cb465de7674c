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


def wants_gold(person: Person, market: Market, rules: Rules, draw: Random) -> bool:
    if market.left is not None and market.left <= market.unanswered:
        return False
    doubtful = not person.proven or person.flagged or person.suspicion >= 0.25
    return draw.random() < (0.4 if doubtful else 0.05)


def pick_gold(unseen: Mapping[GoldId, Hashable], seen: Sequence[Hashable], draw: Random) -> GoldId:
    """One of `unseen`, which maps gold to its answer's key; `seen` has the keys met so far."""
    met = Counter(seen)
    return min(unseen, key=lambda gold: met[unseen[gold]] + 2 * draw.random())


def pick_task(
    person: Person, shortlist: Sequence[Candidate], market: Market, rules: Rules, draw: Random
) -> int | None:
    """An index into `shortlist`, which is best first and not empty, or None for no work now."""
    return 0
