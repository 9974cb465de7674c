"""A labelling job with no server: the same decisions, held in memory."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import fields
from numbers import Integral
from random import Random
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Answers, Column, Label
from crowdqc_plugin.assessment import STATUSES, Assessment, assess
from crowdqc_plugin.budget.costs import apply_costs
from crowdqc_plugin.budget.plan import fresh_plan, plan_work
from crowdqc_plugin.budget.queue import WorkQueue
from crowdqc_plugin.budget.roster import Member, Roster
from crowdqc_plugin.budget.stream import Candidate, Market, pick_gold, pick_task, wants_gold
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.kinds.choice import Choice
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import estimate_trust

WINDOW = 2000
"""Between full fits, a larger project is refitted on the tasks of this many recent answers."""
_FEW = 400
"""Fits come no more often than they would with this many answers, or with one for each task."""


class Campaign:
    """Hands out tasks and hidden gold within a budget, and turns the answers into labels.

    `budget` counts answers, gold included; None is no cap. Give `classes` for a single choice,
    or any other `kind`. The model is refitted whenever the answers have grown by the share
    `burst`, and when someone would otherwise get no work, if more than `patience` requests have
    come since the last fit. Other keywords are fields of `Rules`.
    """

    def __init__(
        self,
        tasks: Iterable[Hashable],
        classes: Iterable[Label] = (),
        gold: Mapping[Any, Label] | None = None,
        budget: int | None = None,
        selective: bool = False,
        seed: int = 0,
        *,
        kind: Kind | None = None,
        burst: float = 0.05,
        patience: int = 0,
        **rules: Any,
    ) -> None:
        listed, known = list(tasks), {} if gold is None else dict(gold)
        self._classes = {name: name for name in classes}
        self.rules = _checked_rules(selective, rules, self._classes)
        _check_job(listed, budget, len(self._classes) > 1 or kind is not None)
        self.budget, self.spent, self.reserved = budget, 0, 0
        self._kind = kind or Choice(classes=tuple(self._classes))
        self._listed, self._burst, self._draw = len(listed), burst, Random(seed)
        self._names = list(dict.fromkeys([*listed, *known]))
        self._codes = {name: code for code, name in enumerate(self._names)}
        self._gold = {self._codes[task]: [self._parse(label)] for task, label in known.items()}
        self._roster = Roster(self._kind, self._gold, self.rules)
        self._queue = WorkQueue(len(self._names), *fresh_plan(self.rules))
        self._queue.publish([(task, 0, 0) for task in self._gold])
        self._answers: list[dict[int, Label]] = [{} for _ in self._names]
        self._votes, self._held = [0] * len(self._names), [0] * len(self._names)
        self._confidence = [0.0] * len(self._names)
        self._unanswered = len(self._names) - len(self._gold)
        self._log: list[int] = []
        """The task of each change, oldest first."""
        self._touched: set[int] = set()
        self._fitted, self._requests, self._patience = 0, 0, patience
        self._report: tuple[int, Assessment] | None = None

    def next_task(self, worker: Hashable, among: Iterable[Hashable] | None = None) -> Any:
        """Reserve a task or a gold task for this person, or give None if there is none for now.

        Asking again gives the same task, unless `among` now leaves it out.
        """
        member = self._roster.join(worker)
        allowed = None if among is None else self._codes_of(among)
        if member.holding is not None and allowed is not None and member.holding not in allowed:
            self.release(worker)
        if member.holding is None and not member.verdict.pause and self.left != 0:
            member.holding = self._choose(member, allowed)
            if member.holding is not None:
                self._hold(member.holding, 1)
        return None if member.holding is None else self._names[member.holding]

    def record(self, task: Hashable, worker: Hashable, label: Label) -> None:
        """Take an answer. A person's later answer replaces their first, free, except on gold."""
        code, label = self._code(task), self._parse(label)
        known = self._roster.members.get(worker)
        again = known is not None and known.code in self._answers[code]
        if not again and self.left == 0 and (known is None or known.holding != code):
            raise CrowdqcError(
                f"The budget of {self.budget} is used up, and {task!r} is not held for {worker!r}."
            )
        member = self._roster.join(worker)
        if code in member.marks:
            return
        self._answers[code][member.code] = label
        self._note(code)
        if again:
            return
        if member.holding == code:
            member.holding = None
        else:
            self._hold(code, 1)
        self._held[code] -= 1
        self.reserved, self.spent = self.reserved - 1, self.spent + 1
        self._roster.count(member, label)
        self._meet(worker, code, label)

    def skip(self, task: Hashable, worker: Hashable) -> None:
        """Refund a task and never offer it to this person again. On gold it counts as a miss."""
        code, member = self._code(task), self._roster.members.get(worker)
        if member is None or member.holding != code:
            raise CrowdqcError(f"{task!r} is not held for {worker!r}.")
        self.release(worker)
        self._meet(worker, code, None)

    def release(self, worker: Hashable) -> None:
        """Refund the task that is reserved for someone who has left."""
        member = self._roster.members.get(worker)
        if member is not None and member.holding is not None:
            self._hold(member.holding, -1)
            member.holding = None

    def labels(self) -> dict[Any, Label]:
        """The label of each task that has one."""
        found = zip(self._names[: self._listed], self._results().consensus.labels, strict=False)
        return {task: label for task, label in found if label is not None}

    def statuses(self) -> dict[Any, str]:
        found = zip(self._names[: self._listed], self._results().status.tolist(), strict=False)
        return {task: STATUSES[status] for task, status in found}

    def paused(self) -> dict[Any, str]:
        """Each paused person, with the reason."""
        members = self._roster.members.items()
        return {name: member.verdict.reason for name, member in members if member.verdict.pause}

    @property
    def left(self) -> int | None:
        return None if self.budget is None else self.budget - self.spent - self.reserved

    def _code(self, task: Hashable) -> int:
        if not isinstance(task, Hashable) or task not in self._codes:
            raise CrowdqcError(f"Unknown task {task!r}.")
        return self._codes[task]

    def _codes_of(self, tasks: Iterable[Hashable]) -> set[int]:
        """Unknown tasks are left out."""
        return set(map(self._codes.__getitem__, filter(self._codes.__contains__, tasks)))

    def _parse(self, label: Label) -> Label:
        if not self._classes and label is not None:
            return self._kind.parse(label)
        if not isinstance(label, Hashable) or label not in self._classes:
            names = ", ".join(map(repr, list(self._classes)[:20]))
            raise CrowdqcError(f"Unknown class {label!r}. The classes are {names}.")
        return self._classes[label]

    def _hold(self, task: int, change: int) -> None:
        self.reserved += change
        self._held[task] += change
        if task not in self._gold:
            self._queue.adjust(task, -change)
            self._set_votes(task, self._votes[task] + change)

    def _set_votes(self, task: int, votes: int) -> None:
        self._unanswered += (votes == 0) - (self._votes[task] == 0)
        self._votes[task] = votes

    def _note(self, task: int) -> None:
        self._log.append(task)
        self._touched.add(task)

    def _meet(self, worker: Hashable, task: int, label: Label | None) -> None:
        member = self._roster.members[worker]
        member.had.add(task)
        if task in self._gold:
            was_paused = member.verdict.pause
            self._roster.mark(member, task, label)
            if member.verdict.pause and not was_paused:
                self.release(worker)
                for reopened in member.had:
                    self._note(reopened)

    def _choose(self, member: Member, allowed: set[int] | None) -> int | None:
        self._requests += 1
        first_burst = min(len(self._names), _FEW)
        if len(self._log) - self._fitted > self._burst * max(self._fitted, first_burst):
            self._refit(range(len(self._names)))
        shortlist = self._queue.shortlist(member.code, member.had, allowed)
        if not shortlist and self._requests > self._patience and self._awaits_fit(member, allowed):
            self._refit(self._recent_tasks())
            shortlist = self._queue.shortlist(member.code, member.had, allowed)
        if not shortlist:
            return None
        person = self._roster.asking(member)
        tasks = len(self._names) - len(self._gold)
        market = Market(tasks, self._unanswered, self.spent, self.left, self._roster.working)
        if self._gold and wants_gold(person, market, self.rules, self._draw):
            unseen = self._roster.unseen_gold(member).items()
            offered = {task: key for task, key in unseen if allowed is None or task in allowed}
            if offered:
                seen = [self._roster.gold_keys[task] for task in member.marks]
                return pick_gold(offered, seen, self._draw)
        candidates = [
            Candidate(self._queue.priority[task], self._confidence[task], self._votes[task])
            for task in shortlist
        ]
        index = pick_task(person, candidates, market, self.rules, self._draw)
        return None if index is None else shortlist[index]

    def _awaits_fit(self, member: Member, allowed: set[int] | None) -> bool:
        """Whether a new plan could reopen a task for this person."""
        waiting = self._touched if allowed is None else allowed & self._touched
        return any(task not in member.had and task not in self._gold for task in waiting)

    def _recent_tasks(self) -> Sequence[int]:
        if len(self._names) + len(self._log) <= 2 * WINDOW:
            return range(len(self._names))
        return sorted({*self._log[-WINDOW:], *self._touched, *self._gold})

    def _assess(self, tasks: Sequence[int]) -> Assessment:
        given = [self._answers[task] for task in tasks]
        answers = Answers(
            tasks,
            list(self._roster.members),
            np.repeat(np.arange(len(tasks), dtype=np.int32), [len(votes) for votes in given]),
            np.array([worker for votes in given for worker in votes], np.int32),
            Column.of(label for votes in given for label in votes.values()),
        )
        gold = {at: self._gold[task] for at, task in enumerate(tasks) if task in self._gold}
        paused = np.array([m.verdict.pause for m in self._roster.members.values()], bool)
        return assess(self._kind, answers.in_order(), gold, self.rules, paused)

    def _refit(self, tasks: Sequence[int]) -> None:
        """Publish a new plan: for every task, or from a window for the touched tasks alone."""
        found = self._assess(tasks)
        trust = estimate_trust(found.evidence)
        plan = plan_work([found], trust, self.rules)
        whole = len(tasks) == len(self._names)
        changes = []
        columns = (plan.priority, plan.wanted, found.votes, found.consensus.confidence)
        for task, priority, wanted, votes, confidence in zip(
            tasks, *(column.tolist() for column in columns), strict=True
        ):
            if task not in self._gold and (whole or task in self._touched):
                changes.append((task, priority, wanted - self._held[task]))
                self._set_votes(task, votes + self._held[task])
                self._confidence[task] = confidence
        self._queue.publish(changes)
        self._touched.clear()
        self._requests = 0
        if whole:
            self._fitted = len(self._log)
            self._roster.rate(trust)

    def _results(self) -> Assessment:
        # Kept apart from the plan, so that looking at the labels never changes what is bought.
        if self._report is None or self._report[0] != len(self._log):
            found = self._assess(range(len(self._names)))
            self._report = len(self._log), apply_costs(found, self.rules)
        return self._report[1]


def _checked_rules(selective: bool, settings: Mapping[str, Any], classes: Iterable[Label]) -> Rules:
    known = [field.name for field in fields(Rules)]
    for name in settings.keys() - known:
        raise CrowdqcError(f"Unknown setting {name!r}. Use one of {', '.join(known)}.")
    rules = Rules(selective=selective, **settings)
    names = set(map(str, classes))
    for truth, row in rules.mistake_costs.items():
        for name in (truth, *row):
            if names and str(name) not in names:
                raise CrowdqcError(f"mistake_costs names {name!r}, which is not a class.")
    return rules


def _check_job(tasks: Sequence[Hashable], budget: object, has_question: bool) -> None:
    if not has_question:
        raise CrowdqcError("A campaign needs at least two classes.")
    if budget is not None and (not isinstance(budget, Integral) or int(budget) < 0):
        raise CrowdqcError(f"budget must be a whole number of labels or None, not {budget!r}.")
    for task, times in Counter(tasks).items():
        if task is None:
            raise CrowdqcError("A task's id cannot be None.")
        if times > 1:
            raise CrowdqcError(f"Task {task!r} is listed {times} times.")
