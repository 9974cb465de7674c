"""Which reviews to ask for next. Nothing here writes."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crowdqc_django.models import Project
from crowdqc_django.models.creative import Showing, Style
from crowdqc_django.services.creative.contest import Contest
from crowdqc_django.services.creative.entries import Shown
from crowdqc_django.services.snapshot import Snapshot
from crowdqc_plugin.aggregation.reviews import review_values
from crowdqc_plugin.budget.plan import Plan

_SHARE_OF_BEST = 0.2
"""A review is not worth buying below this share of the value of its task's best one."""
_FIRST_LOOK = 0.5
"""Above any review's value, so that a short budget still gives every task a label."""
_MAP_VALUE, _MAP_NEIGHBOURS, _MAP_VOTES = 0.02, 5, 2


class Want(NamedTuple):
    wanted: int
    value: float


def wanted_reviews(contest: Contest) -> dict[Shown, Want]:
    """By what is to be shown, with a pair's keys in order."""
    had = Counter(review.shown.unordered for review in contest.reviews.given)
    wants = {}
    if contest.link.style == Style.SIMILARITY:
        short = (pair for pair in _map_pairs(contest) if had[pair] < _MAP_VOTES)
        wants = dict.fromkeys(short, Want(_MAP_VOTES, _MAP_VALUE))
    for shown, value in _worth_asking(contest):
        if had[shown] < contest.reviews.project.max_answers:
            floor = wants.get(shown, Want(0, 0))
            wants[shown] = Want(max(had[shown] + 1, floor.wanted), round(value + floor.value, 3))
    return wants


def _worth_asking(contest: Contest) -> Iterator[tuple[Shown, float]]:
    source, columns = contest.source, dict(review_values(contest.fit))
    decided = {
        source.tasks[code].id
        for code, labels in source.decided.items()
        if contest.link.question in labels
    }
    key_of = {(t, e.authors): key for t, own in contest.entries.items() for key, e in own.items()}
    best: dict[int, float] = {}
    for task, value, *sides in zip(
        columns.pop("task"), columns.pop("value"), *columns.values(), strict=True
    ):
        standing = contest.standings[task]
        useful = value >= _SHARE_OF_BEST * best.setdefault(task, value)
        unread = not all(contest.rated[task, authors].reviews for authors in sides)
        if (useful or unread) and not standing.settled and task not in decided:
            shown = Shown(task, *(key_of[task, authors] for authors in sides))
            yield shown.unordered, value + _FIRST_LOOK * (not standing.reviews)


def _map_pairs(contest: Contest) -> Iterator[Shown]:
    """A map needs the losers compared too: each output with the next few, round a ring."""
    for task, own in contest.entries.items():
        keys = list(own)
        for step in range(1, min(_MAP_NEIGHBOURS, len(keys) // 2) + 1):
            for at, key in enumerate(keys):
                yield Shown(task, key, keys[at - step]).unordered


def review_plan(project: Project, snapshot: Snapshot, plan: Plan) -> Plan:
    """A review project's queue, as its source last asked. Tasks that a lead added keep `plan`."""
    showings = Showing.objects.filter(project=project).values_list("task", *Want._fields)
    wants = {task: Want(*want) for task, *want in showings}
    log, priority, wanted = snapshot.log, plan.priority.copy(), plan.wanted.copy()
    had = np.bincount(log.task[~snapshot.paused[log.worker]], minlength=len(snapshot.tasks))
    for code, task in enumerate(snapshot.tasks):
        if want := wants.get(task.id):
            wanted[code] = 0 if code in snapshot.decided else max(0, want.wanted - had[code])
            priority[code] = want.value if wanted[code] else 0
    return Plan(priority, wanted)
