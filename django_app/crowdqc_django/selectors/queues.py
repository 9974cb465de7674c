"""The review queue and its parts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from crowdqc_django.models import Annotator, Project
from crowdqc_django.selectors import audit, overview, suggestions


def appeals(project: Project) -> QuerySet[Annotator]:
    appealed = project.annotators.filter(appealed_at__isnull=False, appeal_reply=None)
    return appealed.order_by("appealed_at")


def _doubtful(project: Project) -> Any:
    unsure = suggestions.undecided(project).filter(status__in=("tie", "uncertain"))
    return unsure.order_by("confidence", "pk")


def _unanswered(project: Project) -> Any:
    """The last first, because the stream hands out the first."""
    return suggestions.undecided(project).filter(attempts=0, held=0).order_by("-host_id")


class Queue(NamedTuple):
    title: str
    about: str
    rows: Callable[[Project], Any]


QUEUES = {
    "appeals": Queue("Appeals", "Paused people who ask to work again.", appeals),
    "stuck": Queue(
        "Stuck tasks",
        "Ties and tasks that more answers will not settle.",
        lambda project: overview.tasks(project, "attention"),
    ),
    "audit": Queue(
        "Random audit",
        "Labels drawn by lot. Your verdicts measure the accuracy of the export.",
        audit.waiting,
    ),
    "candidates": Queue(
        "Gold candidates",
        "Certain labels that would make good gold, balanced across classes.",
        suggestions.gold_candidates,
    ),
    "doubtful": Queue("Doubtful labels", "The least certain labels first.", _doubtful),
    "fresh": Queue(
        "Write gold",
        "Tasks that nobody has answered, so their gold can test everyone.",
        _unanswered,
    ),
}
DAILY = ("appeals", "stuck", "audit", "candidates")
"""The parts of the one queue that Review opens on."""


class Turn(NamedTuple):
    queue: str
    subject: Any
    """A task or, in `appeals`, a person."""


def turn(project: Project, names: Sequence[str], skip: int) -> Turn | None:
    """What comes after `skip` others, in some queues laid end to end."""
    for name in names:
        rows = QUEUES[name].rows(project)
        for subject in rows[skip : skip + 1]:
            return Turn(name, subject)
        skip -= rows.count() if isinstance(rows, QuerySet) else len(rows)
    return None
