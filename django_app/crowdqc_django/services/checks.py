"""Scoring answers against gold, and acting on the scores. The project must be locked."""

from collections.abc import Collection, Mapping
from typing import Any
from uuid import uuid4

from django.db.models import Count, OuterRef, QuerySet, Subquery, Sum, Value
from django.utils import timezone

from crowdqc_django.host.accounts import User
from crowdqc_django.host.data import HostTask
from crowdqc_django.models import Annotator, Answer, Assignment, Check, Gold, Mode, Project, Purpose
from crowdqc_django.selectors import standing
from crowdqc_django.selectors.gold_book import gold_book
from crowdqc_django.services import budget
from crowdqc_django.services.ledger import note_change, record
from crowdqc_django.services.reading import read
from crowdqc_plugin.trust.pausing import is_suspect

EXAM_FAILED = "Did not pass the entry exam."


def score_answers(
    project: Project, pairs: Collection[tuple[int, int]], found: Mapping[int, HostTask]
) -> None:
    """Score each person's first answer, for pairs of gold task and annotator."""
    if not pairs:
        return
    tasks, people = {task for task, _ in pairs}, {person for _, person in pairs}
    among: dict[str, Any] = {"task__in": tasks, "annotator__in": people}
    gold = {g.task_id: g for g in Gold.objects.filter(task__in=tasks).select_related("task")}
    purposes = {(a.task_id, a.annotator_id): a.purpose for a in Assignment.objects.filter(**among)}
    known = Check.objects.filter(gold__in=gold.values(), annotator__in=people)
    checks = {(check.gold_id, check.annotator_id): check for check in known}
    answers = Answer.objects.filter(**among, annotator__source=Annotator.Source.PERSON)
    # Reversed, so that the first real answer is what stays; a skip only if there is none.
    first = {(a.task_id, a.annotator_id): a for a in answers.order_by("-skipped", "-created_at")}

    fresh = []
    for (task, person), answer in first.items():
        check = checks.get((gold[task].pk, person))
        if check is None:
            purpose = purposes.get((task, person), Purpose.WORK)
            purpose = Purpose.HISTORY if purpose == Purpose.WORK else purpose
            check = Check(project=project, annotator_id=person, purpose=purpose, skipped=True)
        check.gold = gold[task]
        if check.pk is None or (check.skipped and not answer.skipped):
            check.answer, check.skipped, check.at = answer, answer.skipped, answer.answered_at
            fresh.append(check)
        if check.answer_id == answer.pk:
            _grade(project, check, answer, found[gold[task].task.number])
    retally(project, people, [row.pk for row in gold.values()])
    if project.mode == Mode.CONTROL:
        for check in fresh:
            _act_on(project, check)


def _grade(project: Project, check: Check, answer: Answer, task: HostTask) -> None:
    check.given = {} if check.skipped else read(project, answer.original, task.data).labels
    check.marks = gold_book(project).form.grade(check.given, check.gold.accepted)
    check.passed = not check.skipped and all(check.marks.values())
    check.score = sum(check.marks.values()) / max(1, len(check.marks))
    check.save()


def retally(
    project: Project, people: Collection[int] | None = None, only: Collection[int] | None = None
) -> None:
    """Recount the record of some people, or everyone, and of the gold they met, or `only` some."""
    annotators, gold = project.annotators.all(), project.gold.all()
    if people is not None:
        annotators = annotators.filter(pk__in=people)
        theirs = Check.objects.filter(annotator__in=people).values_list("gold", flat=True)
        gold = gold.filter(pk__in=theirs if only is None else only)
    own = standing.counted(Check.objects.filter(annotator=OuterRef("pk")))
    annotators.update(
        gold_passed=_total(own.filter(passed=True)),
        gold_score=_total(own, "score"),
        gold_seen=_total(own),
    )
    met = Check.objects.filter(gold=OuterRef("pk"), skipped=False, annotator__pause="")
    gold.update(passed=_total(met.filter(passed=True)), seen=_total(met))


def _total(checks: QuerySet[Check], field: str | None = None) -> Subquery:
    """The sum of a field, or with none the number of checks."""
    total = Sum(field, default=0.0) if field else Count("*")
    return Subquery(checks.annotate(one=Value(1)).values("one").annotate(n=total).values("n"))


def _act_on(project: Project, check: Check) -> None:
    if check.purpose not in (Purpose.TEST, Purpose.EXAM):
        return
    if not check.passed:
        _quarantine_if_suspect(project, Gold.objects.get(pk=check.gold_id))
    person = Annotator.objects.get(pk=check.annotator_id)
    if not person.pause:
        rejudge(project, person)


def _quarantine_if_suspect(project: Project, gold: Gold) -> None:
    if gold.confirmed or gold.state != Gold.State.ACTIVE:
        return
    bar = standing.bar_for(project)
    tally = standing.among_good_people(gold, bar)
    if is_suspect(tally, bar):
        gold.state = Gold.State.QUARANTINED
        gold.save(update_fields=["state"])
        project.gold_stamp = uuid4()
        retally(project, list(gold.checks.values_list("annotator", flat=True)))
        note_change(project, [gold.task_id], wide=True)
        why = f"{tally.seen - tally.passed} of {tally.seen} people missed it."
        record(project, None, "gold quarantined", why, task_number=gold.task.number)


def rejudge(project: Project, person: Annotator, why_lifted: str = "") -> None:
    """Apply the exam and the pause rule to a person's record. A lead's own pause is left alone."""
    if person.pause == Annotator.Pause.MANUAL:
        return
    verdict = standing.verdict_on(project, person)
    person.suspicion = verdict.suspicion
    person.save(update_fields=["suspicion"])
    examined = not person.onboarded and not person.exempt
    if examined and standing.exam_outcome(project, person) == "failed":
        cause, reason = Annotator.Pause.EXAM, EXAM_FAILED
    elif verdict.pause:
        cause, reason = Annotator.Pause.GOLD, verdict.reason
    else:
        if person.pause:
            set_pause(project, person, None, "", why_lifted)
        return
    if not person.pause and project.mode == Mode.CONTROL:
        set_pause(project, person, None, cause, reason)


def set_pause(
    project: Project, person: Annotator, actor: User | None, cause: str, why: str
) -> None:
    """Pause a person for a cause, or with none lift their pause."""
    person.pause, person.pause_reason = cause, why if cause else ""
    person.paused_at = timezone.now() if cause else None
    person.appeal, person.appealed_at, person.appeal_reply = "", None, None
    fields = ["pause", "pause_reason", "paused_at", "appeal", "appealed_at", "appeal_reply"]
    person.save(update_fields=fields)
    if cause:
        budget.refund(project, person.assignments.filter(state=budget.RESERVED))
    retally(project, [person.pk])
    note_change(project, wide=True)
    record(project, actor, "paused" if cause else "resumed", why, person, cause=cause)
