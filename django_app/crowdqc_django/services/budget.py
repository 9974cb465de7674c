"""Reserving, paying for and refunding labels. Every function needs the project locked."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from crowdqc_django.models import Annotator, Assignment, Project, Purpose, Task

RESERVED, PAID, REFUNDED = (
    Assignment.State.RESERVED,
    Assignment.State.PAID,
    Assignment.State.REFUNDED,
)


def can_afford(project: Project) -> bool:
    return project.labels_left is None or project.labels_left > 0


def reserve(project: Project, assignment: Assignment) -> None:
    """Hold one label for a new or a refunded assignment. The caller has checked `can_afford`."""
    assignment.state, assignment.price = RESERVED, project.price
    extend(project, assignment)
    _hold(project, assignment, +1)


def extend(project: Project, assignment: Assignment) -> None:
    assignment.expires_at = timezone.now() + timedelta(seconds=project.reservation_seconds)
    assignment.save()


def refund(project: Project, assignments: Iterable[Assignment]) -> None:
    for assignment in assignments:
        assignment.state = REFUNDED
        assignment.save(update_fields=["state"])
        _hold(project, assignment, -1)


def refund_expired(project: Project) -> None:
    if project.reserved:
        overdue = project.assignments.filter(state=RESERVED, expires_at__lte=timezone.now())
        refund(project, overdue.select_related("task"))


def pay(project: Project, assignment: Assignment, annotator: Annotator) -> None:
    """Pay for an answer once. The caller saves the annotator."""
    if assignment.state == REFUNDED and can_afford(project):
        reserve(project, assignment)
    if assignment.state != RESERVED:
        return
    assignment.state, assignment.paid_at = PAID, timezone.now()
    assignment.save(update_fields=["state", "paid_at"])
    _hold(project, assignment, -1)
    project.spent += 1
    project.spent_money += assignment.price
    annotator.paid += 1
    annotator.since_gold = annotator.since_gold + 1 if assignment.purpose == Purpose.WORK else 0


def _hold(project: Project, assignment: Assignment, step: int) -> None:
    project.reserved += step
    project.reserved_money += step * assignment.price
    task = assignment.task
    Task.objects.filter(pk=task.pk).update(held=F("held") + step)
    project.unanswered -= is_unanswered(task)
    task.held += step
    project.unanswered += is_unanswered(task)


def is_unanswered(task: Task) -> bool:
    return not (task.is_gold or task.attempts or task.held)
