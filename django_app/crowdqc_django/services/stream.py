"""An annotator's stream: which task comes next, and whether an answer may be submitted."""

import time
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from crowdqc_django.host import data
from crowdqc_django.models import Annotator, Answer, Assignment, Project, Purpose, Task
from crowdqc_django.models.creative import Recusal
from crowdqc_django.selectors import standing
from crowdqc_django.selectors.gold_book import gold_book
from crowdqc_django.services import budget, checks, enrolment, people
from crowdqc_django.services.creative import exam, handover, links
from crowdqc_django.services.ledger import locked
from crowdqc_django.services.log import sync_tasks
from crowdqc_plugin.budget import stream as policy
from crowdqc_plugin.trust.estimate import FEWEST_TO_PROVE
from crowdqc_plugin.trust.pausing import Tally

RETRY_SECONDS = 15
"""How long the policy's "not now" holds for one person."""

_ALONE_AFTER = timedelta(minutes=2)

NOTICES = {
    "PAUSED": "Your work on this project is paused.",
    "BUDGET": "This project's budget has been spent.",
    "LIMIT": "You have reached your limit of answers for this project.",
    "DAILY_LIMIT": "You have reached your limit of answers for today.",
    "RESERVED": "The remaining tasks are reserved by other people. One may come free soon.",
    "WAIT": "There is no task for you just now. There may be one in a moment.",
    "FINISHED": "There are no more tasks for you in this project.",
    "EXPIRED": "This task was held too long, and no more answers can be paid for.",
    "NOT_YOURS": "This task was not handed to you.",
}


@dataclass
class Refusal(Exception):
    """Why a person gets no task, or may not answer one."""

    reason: str
    person: Annotator | None = None
    notice: str = ""
    """In place of the reason's usual one."""

    def __str__(self) -> str:
        why = self.person.pause_reason if self.person else ""
        return f"{self.notice or NOTICES[self.reason]} {why}".strip()


def next_task(project_id: int, user_id: int) -> int:
    """Reserve a task and return Label Studio's id for it. Asking again gives the same one."""
    with locked(project_id) as project:
        budget.refund_expired(project)
        person = people.annotator_for(project, user_id)
        outcome = _held_task(project, person) or _new_task(project, person)
    # Raised only now, so that the refunds and any pause are kept.
    if isinstance(outcome, Refusal):
        raise outcome
    return outcome.number


def admit(project_id: int, user_id: int, task_id: int, paying: bool = True) -> None:
    """Let a person work on a task that they were handed, and keep it held for them.

    A late answer that is to be paid for is let in only if the budget still covers it.
    """
    with locked(project_id) as project:
        handed = Assignment.objects.filter(
            task__project=project, task__host_id=task_id, annotator__user_id=user_id
        )
        assignment = handed.select_related("task", "annotator").first()
        if assignment is None:
            raise Refusal("NOT_YOURS")
        if assignment.annotator.pause:
            raise Refusal("PAUSED", assignment.annotator)
        if assignment.state == budget.RESERVED:
            budget.extend(project, assignment)
        elif assignment.state == budget.REFUNDED and paying:
            budget.refund_expired(project)
            if not budget.can_afford(project) or _limit_reached(project, assignment.annotator):
                raise Refusal("EXPIRED")
            budget.reserve(project, assignment)


def take_in(project_id: int, user_id: int, task_id: int) -> None:
    """Log, pay for and score what a person has just done to a task."""
    with locked(project_id) as project:
        sync_tasks(project, [task_id], people.annotator_for(project, user_id))
    handover.wake_source(project)


def _held_task(project: Project, person: Annotator) -> Task | None:
    held = project.assignments.filter(state=budget.RESERVED, annotator=person)
    assignment = held.select_related("task").first() if project.reserved else None
    if assignment is None:
        return None
    # The task may be gone, or answered in a request that was cut short.
    sync_tasks(project, [assignment.task.number], person)
    person.refresh_from_db()
    if not held.filter(pk=assignment.pk).exists():
        return _held_task(project, person)
    budget.extend(project, assignment)
    return assignment.task


def _new_task(project: Project, person: Annotator) -> Task | Refusal:
    while True:
        if person.pause:
            return Refusal("PAUSED", person)
        if handover.on_hold(project):
            return Refusal("FINISHED")
        if not budget.can_afford(project):
            return Refusal("RESERVED" if project.reserved else "BUDGET")
        if limit := _limit_reached(project, person):
            return Refusal(limit)
        choice = _onboarding_task(project, person) or _work_or_test(project, person)
        if isinstance(choice, Refusal):
            return choice
        task, purpose = choice
        if _is_current(project, task, person):
            assignment = Assignment.objects.filter(task=task, annotator=person).first()
            assignment = assignment or Assignment(project=project, annotator=person)
            assignment.task, assignment.purpose = task, purpose
            budget.reserve(project, assignment)
            return task


def _is_current(project: Project, task: Task, person: Annotator) -> bool:
    """Whether the queue was right about a task, which may have changed since a worker looked."""
    found = data.tasks(project.pk, [task.number]).get(task.number)
    if found is None or found.created_at != task.host_created_at:
        enrolment.retire(project, [task.pk])
        return False
    if task.unsynced or project.check_wanted > project.checked:
        sync_tasks(project, [task.number])
        person.refresh_from_db()
        task.refresh_from_db()
        return not task.answers.filter(annotator=person).exists()
    return True


def _limit_reached(project: Project, person: Annotator) -> str | None:
    limit = project.limit_per_person if person.limit is None else person.limit
    if limit is None and project.daily_limit is None:
        return None
    held = project.assignments.filter(state=budget.RESERVED, annotator=person).count()
    if limit is not None and person.paid + held >= limit:
        return "LIMIT"
    today = person.assignments.filter(paid_at__gt=timezone.now() - timedelta(days=1))
    if project.daily_limit is not None and today.count() + held >= project.daily_limit:
        return "DAILY_LIMIT"
    return None


def _onboarding_task(project: Project, person: Annotator) -> tuple[Task, str] | Refusal | None:
    if person.onboarded or person.exempt:
        return None
    screened = "passed" if person.retraining else exam.outcome(project, person)
    if screened == "open":
        return Refusal("WAIT", notice=exam.invitation(project))
    if screened == "passed" and (practice := _draw_gold(project, person, practice=True)):
        return practice, Purpose.PRACTICE
    question = _draw_gold(project, person) if standing.exam_size(project, person) else None
    outcome = standing.exam_outcome(project, person, gold_left=question is not None)
    if "failed" in (screened, outcome):
        checks.set_pause(project, person, None, Annotator.Pause.EXAM, checks.EXAM_FAILED)
        return Refusal("PAUSED", person)
    if outcome == "open" and question:
        return question, Purpose.EXAM
    person.onboarded, person.retraining = True, False
    person.save(update_fields=["onboarded", "retraining"])
    return None


def _work_or_test(project: Project, person: Annotator) -> tuple[Task, str] | Refusal:
    queue = _unmet(project, project.tasks.filter(place__isnull=False), person).order_by(
        "place", "pk"
    )
    rows = queue.values_list("pk", "priority", "confidence", "attempts", "held")
    shortlist = {
        pk: policy.Candidate(priority, confidence or 0.0, attempts + held)
        for pk, priority, confidence, attempts, held in rows[: policy.SHORTLIST]
    }
    if not shortlist:
        # No gold either: a test is worth paying for only with work to follow.
        others_hold = project.assignments.filter(state=budget.RESERVED, purpose=Purpose.WORK)
        if _unmet(project, Task.objects.filter(assignments__in=others_hold), person).exists():
            return Refusal("RESERVED")
        return Refusal("WAIT" if links.pending(project) else "FINISHED")

    profile, rules = _profile(project, person), project.rules
    market = policy.Market(
        project.task_count, project.unanswered, project.spent, project.labels_left, project.people
    )
    if policy.wants_gold(profile, market, rules, _draw(project, person, "test")) and (
        gold := _draw_gold(project, person)
    ):
        return gold, Purpose.TEST
    draw = _draw(project, person, f"work {time.time() // RETRY_SECONDS}")
    chosen = policy.pick_task(profile, list(shortlist.values()), market, rules, draw)
    if chosen is None:
        return Refusal("WAIT")
    return Task.objects.get(pk=list(shortlist)[chosen]), Purpose.WORK


def _unmet(project: Project, tasks: QuerySet[Task], person: Annotator) -> QuerySet[Task]:
    if links.links_of(project).reviewing:
        own = Recusal.objects.filter(task=OuterRef("pk"), user_id=person.user_id or 0)
        tasks = tasks.exclude(Exists(own))
    if person.among is not None:
        tasks = tasks.filter(host_id__in=person.among)
    return tasks.exclude(Exists(Answer.objects.filter(task=OuterRef("pk"), annotator=person)))


def _profile(project: Project, person: Annotator) -> policy.Person:
    lately = project.annotators.filter(last_active__gt=timezone.now() - _ALONE_AFTER, pause="")
    return policy.Person(
        answers=person.paid,
        gold=Tally(person.gold_passed, person.gold_seen),
        since_gold=person.since_gold,
        trust=person.estimate,
        # Gold alone can prove someone, which must not wait for a worker.
        proven=person.trust is not None or person.gold_seen >= FEWEST_TO_PROVE,
        rank=person.rank,
        suspicion=person.suspicion,
        flagged=bool(person.flags),
        alone=not lately.exclude(pk=person.pk).exists(),
    )


def _draw(project: Project, person: Annotator, topic: str) -> Random:
    """The same until the person answers or skips, so that waiting out a task cannot re-roll it."""
    return Random(f"{project.secret} {person.pk} {person.paid} {person.skips} {topic}")


def _draw_gold(project: Project, person: Annotator, practice: bool = False) -> Task | None:
    entries = gold_book(project).entries
    if not any(entry.practice == practice for entry in entries.values()):
        return None
    met = set(person.checks.values_list("gold", flat=True))
    unseen = standing.unseen_gold(project, person, met | _barred_gold(project, person), practice)
    if not unseen:
        return None
    keys = {pk: entry.key for pk, entry in unseen.items()}
    seen = [entries[pk].key for pk in sorted(met) if pk in entries]
    chosen = policy.pick_gold(keys, seen, _draw(project, person, "gold"))
    return Task.objects.get(pk=entries[chosen].task_id)


def _barred_gold(project: Project, person: Annotator) -> set[int]:
    """Gold outside a person's tasks and, in a review project, gold that shows their own work."""
    barred = Q(pk__in=[])
    if person.among is not None:
        barred |= ~Q(task__number__in=person.among)
    if links.links_of(project).reviewing:
        barred |= Q(task__recusals__user_id=person.user_id or 0)
    return set(project.gold.filter(barred).values_list("pk", flat=True))
