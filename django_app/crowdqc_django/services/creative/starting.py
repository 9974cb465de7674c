"""What a lead starts: the review of a question's answers, or an entry exam."""

from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from django.db import transaction

from crowdqc_django.host import creation
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Lane, Lead, Mode, Project
from crowdqc_django.models.creative import Link, Style
from crowdqc_django.services import enrolment, projects
from crowdqc_django.services.creative import exam, layouts
from crowdqc_django.services.creative.contest import reviewable
from crowdqc_django.services.creative.links import links_of
from crowdqc_django.services.ledger import locked, note_change, record
from crowdqc_plugin.errors import CrowdqcError

REVIEW_STYLES = (Style.GRADING, Style.COMPARISON, Style.SIMILARITY)
OUTPUTS = 3
_REVIEWS_OF_EACH = 5
_EVERYONE = 10**6


@transaction.atomic
def start_review(
    project_id: int,
    actor: User,
    question: str,
    style: str,
    outputs: int = OUTPUTS,
    budget: int | None = None,
) -> None:
    """Both projects go under control, or reviewers could look up who wrote each output."""
    wanted = {"mode": Mode.CONTROL, "policy": "fixed", "overlap": outputs}
    projects.configure(project_id, actor, wanted, "For the review of its outputs.")
    with locked(project_id) as source:
        _refuse_if_linked(source, links_of(source).review, "review")
        if question not in reviewable(source):
            raise CrowdqcError(
                f"{question!r} is not a typed answer of this project, so it cannot be reviewed."
            )
        tags = layouts.source_tags(source.config)
        link = Link(style=style, question=question, shown=layouts.fields_in(tags))
        settings = {
            "budget": budget,
            "max_answers": _REVIEWS_OF_EACH,
            "price": source.price,
            "currency": source.currency,
        }
        _make(source, actor, link, "Review", layouts.review_config(tags, style), settings)
        record(source, actor, "review started", question=question, style=style)


@transaction.atomic
def start_exam(project_id: int, actor: User, field: str, level: float) -> None:
    """Newcomers get no task until they pass. People who have already started are let be."""
    projects.configure(project_id, actor, {"mode": Mode.CONTROL}, "For its entry exam.")
    with locked(project_id) as source:
        _refuse_if_linked(source, links_of(source).exam, "exam")
        test = exam.make_test(source, field, level)
        link = Link(style=Style.EXAM, test=test)
        _make(source, actor, link, "Entry exam", layouts.exam_config(test["words"]["word"]), {})
        with locked(link.project_id) as sitting:
            paper = creation.create_tasks(sitting.pk, [{"advice": exam.ADVICE}])
            enrolment.enrol(sitting, paper)
            sitting.tasks.update(asked=_EVERYONE)
        record(source, actor, "exam started", field=field, level=level)


def _refuse_if_linked(source: Project, existing: Link | None, what: str) -> None:
    if links_of(source).serves:
        raise CrowdqcError("crowdqc made this project for another. Start from that one.")
    if existing:
        raise CrowdqcError(
            f"Project {existing.project_id} is already this project's {what}. "
            "Delete it in Label Studio to start afresh."
        )


def _make(
    source: Project, actor: User, link: Link, title: str, config: str, settings: Mapping[str, Any]
) -> None:
    """It commits together with its gate, so nobody ever sees it outside control."""
    about = f"Made by crowdqc for “{source}”."
    skippable = link.style != Style.EXAM
    pk = creation.create_project(source.pk, actor, f"{title}: {source}", config, about, skippable)
    link.project, link.source = Project.objects.create(pk=pk), source
    link.save()
    Lane.objects.bulk_create(Lane(project_id=pk, name=name) for name in Lane.Name)
    Lead.objects.bulk_create(Lead(project_id=pk, user_id=user) for user in source.lead_user_ids)
    projects.configure(
        pk, actor, {"mode": Mode.CONTROL, "policy": "fixed", "overlap": 1, **settings}
    )
    source.gold_stamp = uuid4()
    note_change(source, wide=True)
