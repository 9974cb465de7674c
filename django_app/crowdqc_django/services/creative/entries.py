"""A source's outputs and the reviews of them, read for a fit."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from crowdqc_django.models import Project
from crowdqc_django.models.creative import Link, Showing
from crowdqc_django.services.snapshot import Snapshot, take_snapshot
from crowdqc_plugin.forms import Labels


class Shown(NamedTuple):
    """One output or a pair, by the source's `Task.pk` and the outputs' keys."""

    source_task: int
    left: str
    right: str = ""

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.left, self.right) if self.right else (self.left,)

    @property
    def unordered(self) -> "Shown":
        return Shown(self.source_task, *sorted(self.keys))


@dataclass
class Entry:
    """People who wrote the same text share one output, so that it never competes with itself."""

    text: str
    authors: tuple[int, ...] = ()
    """Worker codes of those who are not paused."""
    writers: set[int] = field(default_factory=set)
    """User ids, paused people's too."""


Entries = Mapping[int, Mapping[str, Entry]]
"""By the source's `Task.pk`, and then by key."""


class Review(NamedTuple):
    shown: Shown
    reviewer: int
    """A worker code of the review project's snapshot."""
    labels: Labels


@dataclass(frozen=True)
class Reviews:
    project: Project
    snapshot: Snapshot
    given: list[Review]
    """By people who are not paused, on any output past or present."""


def read_entries(snapshot: Snapshot, question: str) -> Entries:
    """The outputs in the running: not on gold, and with an author who is not paused."""
    answers = snapshot.question(question)[0]
    keys = [blake2b(text.encode(), digest_size=16).hexdigest() for text in answers.label.values]
    found: dict[int, dict[str, Entry]] = defaultdict(dict)
    rows = (column.tolist() for column in (answers.task, answers.worker, answers.label.codes))
    for task, worker, code in zip(*rows, strict=True):
        if task in snapshot.gold:
            continue
        own = found[snapshot.tasks[task].id]
        entry = own.setdefault(keys[code], Entry(answers.label.values[code]))
        if not snapshot.paused[worker]:
            entry.authors += (worker,)
        if user_id := snapshot.people[worker].user_id:
            entry.writers.add(user_id)
    live = (
        (task, {k: own[k] for k in sorted(own) if own[k].authors}) for task, own in found.items()
    )
    return {task: own for task, own in live if own}


def read_reviews(link: Link, only: Collection[int] | None = None) -> Reviews:
    """On every task of the review project, or `only` some."""
    project = Project.objects.get(pk=link.project_id)
    snapshot = take_snapshot(project, only)
    return Reviews(project, snapshot, list(_given(project, snapshot)))


def _given(project: Project, snapshot: Snapshot) -> Iterator[Review]:
    showings = Showing.objects.filter(project=project).values_list("task", *Shown._fields)
    shown, log = {task: Shown(*row) for task, *row in showings}, snapshot.log
    rows = zip(log.task.tolist(), log.worker.tolist(), log.form.cells(), strict=True)
    for task, reviewer, labels in rows:
        if (what := shown.get(snapshot.tasks[task].id)) and not snapshot.paused[reviewer]:
            yield Review(what, reviewer, labels or {})


def counting(reviews: Reviews, entries: Entries) -> Iterator[Review]:
    """The reviews of outputs as they now stand, by people who did not write them."""
    for review in reviews.given:
        own, user_id = (
            entries.get(review.shown.source_task, {}),
            reviews.snapshot.people[review.reviewer].user_id,
        )
        if all(key in own and user_id not in own[key].writers for key in review.shown.keys):
            yield review
