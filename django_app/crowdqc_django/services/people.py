"""What leads do to people, and what a paused person can do about it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.utils import timezone

from crowdqc_django.host import accounts
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Annotator, Project, Purpose
from crowdqc_django.selectors import standing
from crowdqc_django.services import checks
from crowdqc_django.services.ledger import locked, note_change, record
from crowdqc_plugin.errors import CrowdqcError


class UnknownPerson(CrowdqcError):
    pass


def annotator_for(project: Project, user_id: int) -> Annotator:
    """The record of someone who has worked here or could. The project must be locked."""
    if person := project.annotators.filter(user_id=user_id).first():
        return person
    email = accounts.members(project.organization_id).get(user_id)
    if email is None:
        raise UnknownPerson(f"User {user_id} is not a member of this project's organisation.")
    return project.annotators.create(user_id=user_id, email=email)


def pause(project_id: int, user_id: int, actor: User, note: str = "") -> Annotator:
    """Pausing someone whom the rule has paused makes the pause the lead's own."""
    with locked(project_id) as project:
        person = annotator_for(project, user_id)
        if person.pause != Annotator.Pause.MANUAL:
            checks.set_pause(project, person, actor, Annotator.Pause.MANUAL, note)
        return person


def resume(
    project_id: int, user_id: int, actor: User, note: str = "", retrain: bool = False
) -> Annotator:
    """Give a person a clean slate. With `retrain`, it starts with practice and an exam."""
    with locked(project_id) as project:
        person = annotator_for(project, user_id)
        if not (person.pause or retrain):
            return person
        if retrain:
            person.onboarded, person.exempt, person.retraining = False, False, True
            record(project, actor, "sent to retrain", note, person)
        elif person.pause == Annotator.Pause.EXAM:
            person.onboarded = True
        person.judged_from, person.suspicion = timezone.now(), 0
        person.save()
        if person.pause:
            checks.set_pause(project, person, actor, "", note)
        return person


def keep_pause(project_id: int, user_id: int, actor: User, note: str = "") -> Annotator:
    """Turn down an appeal. The person reads the note."""
    with locked(project_id) as project:
        person = annotator_for(project, user_id)
        if not person.appeal_open:
            raise CrowdqcError(f"{person} has no open appeal.")
        person.appeal_reply = note
        person.save()
        record(project, actor, "pause kept", note, person)
        return person


ACTIONS: dict[str, Callable[..., Annotator]] = {
    "pause": pause,
    "resume": resume,
    "retrain": partial(resume, retrain=True),
    "keep-pause": keep_pause,
}


def appeal(project_id: int, user: User, text: str) -> Annotator:
    paused = Annotator.objects.filter(project_id=project_id, user_id=user.pk).exclude(pause="")
    if not paused.exists():
        raise CrowdqcError("You are not paused.")
    with locked(project_id) as project:
        person = annotator_for(project, user.pk)
        if person.appealed_at:
            raise CrowdqcError("You have already appealed against this pause.")
        if not text.strip():
            raise CrowdqcError("Say why the pause should be lifted.")
        person.appeal, person.appealed_at = text.strip(), timezone.now()
        person.save()
        record(project, user, "appealed", person.appeal, person)
        note_change(project)  # Wakes the worker that sends alerts.
        return person


def adjust(project_id: int, user_id: int, actor: User, **changes: Any) -> Annotator:
    """Set a person's `exempt`, `limit` or `among`."""
    with locked(project_id) as project:
        person = annotator_for(project, user_id)
        for name in ("exempt", "limit", "among"):
            setattr(person, name, changes.get(name, getattr(person, name)))
        person.save()
        record(project, actor, "person changed", annotator=person, changes=changes)
        if person.exempt and person.pause == Annotator.Pause.EXAM:
            checks.set_pause(project, person, actor, "", "Exempted from the exam.")
        return person


def confirm_history(project_id: int, actor: User, note: str = "") -> list[Annotator]:
    """Let gold answers from outside the test count, and pause whom the replay of the rule named."""
    with locked(project_id) as project:
        people, caught = standing.testable_people(project), standing.replay_rule(project)
        earlier = project.checks.filter(purpose=Purpose.HISTORY, annotator__in=people)
        record(
            project, actor, "history confirmed", note, checks=earlier.update(purpose=Purpose.TEST)
        )
        for person, _, reason in caught:
            checks.set_pause(project, person, actor, Annotator.Pause.GOLD, reason)
        return [replayed.person for replayed in caught]
