"""What a `Campaign` remembers about each person, and the gold that tests them."""

import json
from collections import Counter, deque
from collections.abc import Hashable
from dataclasses import dataclass, field

from crowdqc_plugin.answers import Gold, Label
from crowdqc_plugin.budget.stream import Person
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import Trust
from crowdqc_plugin.trust.flags import flags
from crowdqc_plugin.trust.pausing import GoldAnswer, Tally, Verdict, is_suspect, judge, set_bar

RECENT = 50
_ALONE_AFTER = 3
"""Requests in a row with no answer from anyone else. A `Campaign` has no clock to go by."""


def answer_key(label: Label) -> Hashable:
    return json.dumps(label, sort_keys=True) if isinstance(label, list | dict) else label


@dataclass
class Member:
    code: int
    had: set[int] = field(default_factory=set)
    holding: int | None = None
    """The task that is reserved for them."""
    answers: int = 0
    since_gold: int = 0
    recent: deque[Hashable] = field(default_factory=lambda: deque(maxlen=RECENT))
    marks: dict[int, tuple[bool, Hashable]] = field(default_factory=dict)
    """For each gold task they met, in order: whether they passed, and their answer's key."""
    tally: Tally = Tally(0, 0)
    others_answers: int = 0
    requests_alone: int = 0
    verdict: Verdict = Verdict(False, 0, "")


class Roster:
    def __init__(self, kind: Kind, gold: Gold, rules: Rules) -> None:
        self.members: dict[Hashable, Member] = {}
        self.gold_keys = {task: answer_key(accepted[0]) for task, accepted in gold.items()}
        self.working = 0
        """How many have answered and are not paused."""
        self._kind, self._gold, self._rules = kind, gold, rules
        self._chance = kind.chance([accepted[0] for accepted in gold.values()])
        self._tallies = dict.fromkeys(gold, Tally(0, 0))
        self._suspect: set[int] = set()
        self._given: Counter[Hashable] = Counter()
        self._commonest = self._answers = 0
        self._rated: list[tuple[float, bool, float, bool]] = []

    def join(self, worker: Hashable) -> Member:
        if worker not in self.members:
            self.members[worker] = Member(len(self.members))
        return self.members[worker]

    def asking(self, member: Member) -> Person:
        """Note a request, and describe who makes it."""
        others = self._answers - member.answers
        member.requests_alone = member.requests_alone + 1 if others == member.others_answers else 0
        member.others_answers = others
        rated = self._rated[member.code] if member.code < len(self._rated) else None
        trust, proven, rank, at_risk = rated or (None, False, None, False)
        top_share = self._commonest / max(1, self._answers)
        return Person(
            answers=member.answers,
            gold=member.tally,
            since_gold=member.since_gold,
            trust=trust if member.answers else None,
            proven=proven,
            rank=rank if member.answers else None,
            suspicion=member.verdict.suspicion,
            flagged=bool(flags(None, None, member.recent, top_share, at_risk)),
            alone=member.requests_alone >= _ALONE_AFTER,
        )

    def rate(self, trust: Trust) -> None:
        active = [m.answers > 0 and not m.verdict.pause for m in self.members.values()]
        columns = (trust.mean, trust.proven, trust.ranks(active), trust.at_risk)
        self._rated = list(zip(*(column.tolist() for column in columns), strict=True))

    def unseen_gold(self, member: Member) -> dict[int, Hashable]:
        barred = self._suspect.union(member.marks)
        return {task: key for task, key in self.gold_keys.items() if task not in barred}

    def count(self, member: Member, label: Label) -> None:
        """Note a paid answer."""
        key = answer_key(label)
        self.working += member.answers == 0 and not member.verdict.pause
        member.answers += 1
        member.since_gold += 1
        member.recent.append(key)
        self._answers += 1
        self._given[key] += 1
        self._commonest = max(self._commonest, self._given[key])

    def mark(self, member: Member, task: int, label: Label | None) -> None:
        """Score a first answer to gold, of which None is a skip, and judge its author."""
        passed = label is not None and any(self._kind.matches(label, t) for t in self._gold[task])
        member.marks[task] = passed, answer_key(label)
        member.tally, member.since_gold = _plus(member.tally, passed), 0
        if member.verdict.pause:
            return
        self._tallies[task] = _plus(self._tallies[task], passed)
        others = (m for m in self.members.values() if m is not member and not m.verdict.pause)
        bar = set_bar([m.tally for m in others if m.marks], self._chance, self._rules)
        if is_suspect(self._tallies[task], bar):
            self._suspect.add(task)
        history = {
            met: GoldAnswer(right, _plus(self._tallies[met], right, -1), given, self.gold_keys[met])
            for met, (right, given) in member.marks.items()
        }
        counted = [answer for met, answer in history.items() if met not in self._suspect]
        member.verdict = judge(counted, bar, self._rules)
        if member.verdict.pause:
            self.working -= member.answers > 0
            self._tallies.update({met: answer.others for met, answer in history.items()})


def _plus(tally: Tally, passed: bool, times: int = 1) -> Tally:
    return Tally(tally.passed + times * passed, tally.seen + times)
