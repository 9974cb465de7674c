"""A project's settings, leads and labelling config."""

from collections.abc import Collection, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from crowdqc_django.host import accounts, data
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Lane, Lead, Mode, Project
from crowdqc_django.models.project import SETTINGS
from crowdqc_django.selectors import roles
from crowdqc_django.services import budget, enrolment, gold, people
from crowdqc_django.services.ledger import locked, note_change, record
from crowdqc_django.services.validation import validate_settings
from crowdqc_plugin.errors import CrowdqcError

_REFIT = {"mode", "policy", "target_confidence", "max_answers", "overlap", "requirement"}
_REFIT |= {"reliability", "selective", "mistake_costs", "model_version"}


def open_project(project_id: int, user: User) -> Project | None:
    """crowdqc's record of a project that the user leads, made in mode `off` if it has none."""
    host = data.project(project_id)
    if host is None or not roles.led_among(user, {project_id: host.organization_id}):
        return None
    project = Project.objects.filter(pk=project_id).first()
    if project is None:
        with transaction.atomic():
            project, new = Project.objects.get_or_create(pk=project_id)
            Lane.objects.bulk_create(Lane(project=project, name=name) for name in Lane.Name if new)
    if (project.title, project.config) != (host.title or "", host.config or "") or project.reserved:
        with locked(project_id) as project:
            follow_host(project)
            budget.refund_expired(project)
    return project


def follow_host(project: Project) -> bool:
    """Take over the title and the labelling config. False if the project has been deleted."""
    host = data.project(project.pk)
    if host is None:
        return False
    project.organization_id, project.title = host.organization_id, host.title or ""
    if project.config != (host.config or ""):
        project.config = host.config or ""
        _drop_settings_that_no_longer_fit(project)
        _read_again(project)
    return True


def _drop_settings_that_no_longer_fit(project: Project) -> None:
    settings, project.questions = project.questions, {}
    for name, values in settings.items():
        project.questions[name] = values
        try:
            project.form  # noqa: B018
        except CrowdqcError as error:
            del project.questions[name]
            record(project, None, "settings changed", str(error), changes={name: [values, None]})


def _read_again(project: Project) -> None:
    project.tasks.filter(host_id__isnull=False, attempts__gt=0).update(unsynced=True)
    gold.follow_form(project)
    note_change(project, wide=True)


def notice_unknown_change(project: Project) -> None:
    """Something changed in Label Studio: take in new tasks now, and have a worker find the rest."""
    enrolment.enrol(project, data.unknown_tasks(project.pk, project.tasks.all()))
    note_change(project, wide=True)
    project.check_wanted = project.changes


def notice_new_settings(project: Project) -> None:
    """The project was edited or deleted in Label Studio."""
    if not follow_host(project):
        project.sweep_at = timezone.now()


def configure(project_id: int, actor: User, changes: Mapping[str, Any], note: str = "") -> Project:
    """Change settings, `leads` among them: all of them, or none."""
    if unknown := sorted(set(changes) - {*SETTINGS, "leads"}):
        raise CrowdqcError(f"There is no setting named {unknown[0]!r}.")
    with locked(project_id) as project:
        follow_host(project)
        budget.refund_expired(project)
        before = {name: getattr(project, name) for name in SETTINGS}
        for name in changes.keys() - {"leads"}:
            setattr(project, name, changes[name])
        try:
            project.clean_fields(
                exclude=[f.name for f in Project._meta.fields if f.name not in changes]
            )
        except ValidationError as error:
            problems = (f"{name}: {texts[0]}" for name, texts in error.message_dict.items())
            raise CrowdqcError(" ".join(problems)) from error
        changed = {
            n: [was, getattr(project, n)] for n, was in before.items() if was != getattr(project, n)
        }
        validate_settings(project, changed.keys())
        if changed:
            record(project, actor, "settings changed", note, changes=changed)
            _follow_settings(project, changed)
        if "leads" in changes:
            _name_leads(project, actor, changes["leads"])
    return project


def _follow_settings(project: Project, changed: Mapping[str, list[Any]]) -> None:
    if "questions" in changed:
        _read_again(project)
    if "mode" in changed:
        _follow_mode(project, changed["mode"][0])
    if project.mode != Mode.OFF and changed.keys() & {"mode", "model_version"}:
        notice_unknown_change(project)
        project.size = data.project_size(project.pk)
    elif changed.keys() & _REFIT:
        note_change(project, wide=True)


def _follow_mode(project: Project, was: str) -> None:
    if was == Mode.CONTROL:
        budget.refund(project, project.assignments.filter(state=budget.RESERVED))
    if project.mode != Mode.CONTROL:
        return
    now = timezone.now()
    # Until now every member could read the annotations that give this gold away.
    exposed = project.gold.filter(readable_until__isnull=False)
    exposed.update(readable_until=now)
    if project.controlled_since:
        project.gold.filter(task__attempts__gt=0).update(readable_until=now)
    project.controlled_since = now
    gold.follow_form(project)


def _name_leads(project: Project, actor: User, user_ids: Collection[int]) -> None:
    members = accounts.members(project.organization_id)
    named = set(project.leads.values_list("user_id", flat=True))
    for user_id in sorted(set(user_ids) - named):
        if user_id not in members:
            raise CrowdqcError(f"leads: user {user_id} is not a member of this organisation.")
        Lead.objects.create(project=project, user_id=user_id)
        record(project, actor, "lead named", members[user_id])
    for user_id in sorted(named - set(user_ids)):
        project.leads.filter(user_id=user_id).delete()
        if user_id in members:
            person = people.annotator_for(project, user_id)
            person.knows_gold_until = timezone.now()
            person.save()
        record(project, actor, "lead removed", members.get(user_id, ""))


def map_class(project_id: int, actor: User, question: str, old: str, new: str) -> None:
    """Say what a renamed class is called now, so that its gold and answers count again."""
    with locked(project_id) as project:
        follow_host(project)
        kind = project.form.questions.get(question)
        if kind is None:
            raise CrowdqcError(f"The config has no scored question named {question!r}.")
        if new not in (classes := kind.form_control.options()):
            raise CrowdqcError(f"{new!r} is not a class of {question} ({', '.join(classes)}).")
        if old in classes:
            raise CrowdqcError(f"{old!r} is still a class of {question}.")
        others = [rename for rename in project.renames if rename[:2] != [question, old]]
        project.renames = [*others, [question, old, new]]
        record(project, actor, "class mapped", question=question, old=old, new=new)
        _read_again(project)


def rebuild(project_id: int) -> None:
    """Read every annotation again and refit from nothing. Pay, pauses and history are kept."""
    with locked(project_id) as project:
        follow_host(project)
        project.tasks.update(digest=None)
        _read_again(project)
        notice_unknown_change(project)
