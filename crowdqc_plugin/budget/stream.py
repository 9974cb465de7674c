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
K = dict(horizon=60, power=2, new=0.4, steady=0.04, doubt=0.9, cut=0.55, explore=0.5, floor=0.05)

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


def gold_rate(person: Person, market: Market) -> float:
    """The share of this person's next tasks that should be gold."""
    doubt = max(person.suspicion, 0.6 * person.flagged)
    new = not person.proven or person.gold.seen < 8
    routine = K["new"] if new else K["steady"]
    alarmed = K["doubt"] * min(1, (doubt / 0.6) ** 2)
    if market.left is None:
        return max(routine, alarmed)
    spare = market.left - market.unanswered
    if spare <= 0:
        return 0
    # A test pays through the work that follows it. Expect people to keep their share of the work.
    ahead = spare * (person.answers + 1) / (market.spent + market.people + 1)
    room = min(1, max(ahead / K["horizon"], spare / max(1, market.tasks) / 8))
    return max(routine * room ** K["power"], alarmed * min(1, 3 * room))


def wants_gold(person: Person, market: Market, rules: Rules, draw: Random) -> bool:
    """A draw at the gold rate, so that nobody can count their way to the next gold task."""
    rate = gold_rate(person, market)
    if rules.selective:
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
    if rules.policy == "auto" and market.left is not None and market.left <= market.unanswered:
        # What is left of the budget is kept for first answers.
        fresh = next((i for i, task in enumerate(shortlist) if task.votes == 0), None)
        return 0 if fresh is None and shortlist[-1].priority > FRESH else fresh
    return 0


def _share_of_work(person: Person, market: Market) -> float:
    """How often `selective` says yes. Never 0, since the best people may not come back."""
    if person.rank is None or market.people <= 2:
        return 1
    if person.rank >= K["cut"]:
        return 1
    return K["floor"] if person.proven else K["explore"]
