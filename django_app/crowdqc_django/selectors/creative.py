"""What a lead sees of a project's creative work."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from crowdqc_django.host import accounts, data
from crowdqc_django.models import Assignment, Mode, Project, Task
from crowdqc_django.models.creative import Candidate, Link, Output
from crowdqc_django.selectors import overview, roles
from crowdqc_django.services import reports
from crowdqc_django.services.creative import layouts, links
from crowdqc_django.services.creative.contest import reviewable


def state(project: Project) -> dict[str, Any]:
    review, exam, serves = links.links_of(project)
    reviewing = review and Project.objects.filter(pk=review.project_id).first()
    return {
        "questions": [] if serves else reviewable(project),
        "fields": layouts.fields_in(layouts.source_tags(project.config or "<View/>")),
        "review": _review(project, review, reviewing) if review and reviewing else None,
        "exam": exam and {"project": exam.project_id, "candidates": candidates(project).count()},
        "serves": serves and {"project": serves.source_id, "style": serves.style},
        "pending": links.pending(project),
        "warnings": _warnings(project, review, reviewing) if review and reviewing else [],
    }


def _review(project: Project, link: Link, review: Project) -> dict[str, Any]:
    return {
        "project": review.pk,
        "question": link.question,
        "style": link.style,
        "outputs": project.overlap,
        "budget": review.budget,
        "spent": review.spent,
        "open": overview.tasks(review, "open").count(),
    }


def _warnings(project: Project, link: Link, review: Project) -> list[str]:
    conditions = {
        "Reviews are on hold: outside control, every member can see who wrote each output.": (
            project.mode != Mode.CONTROL
        ),
        "The review project is not under control, so it gets no new tasks.": (
            review.mode != Mode.CONTROL
        ),
        f"Reviews are on hold: {link.question} is no longer a scored, typed answer.": (
            link.question not in reviewable(project)
        ),
        "The budget for reviews is spent.": review.labels_left == 0 and not review.reserved,
    }
    testing = [f"In the review project: {text}" for text in overview.gold_warnings(review)]
    return [text for text, holds in conditions.items() if holds] + testing


def outputs(project: Project) -> QuerySet[Output]:
    """By task, with the best first."""
    rows = project.outputs.filter(task__host_id__isnull=False).select_related("task")
    return rows.order_by("task", "-best", F("quality").desc(nulls_last=True), "key")


def tasks_with_outputs(project: Project) -> QuerySet[Task]:
    """The least certain winners first."""
    tasks = overview.tasks(project).filter(Exists(Output.objects.filter(task=OuterRef("pk"))))
    return tasks.order_by(F("confidence").asc(nulls_last=True), "host_id")


def contests(project: Project, tasks: Sequence[Task]) -> list[dict[str, Any]]:
    """For each task: what authors were shown, its label, and its outputs."""
    if (link := links.links_of(project).review) is None:
        return []
    found = data.tasks(project.pk, [task.number for task in tasks])
    labels = project.labels.filter(task__in=tasks, question=link.question)
    label = {row.task_id: row for row in labels}
    written = list(outputs(project).filter(task__in=tasks))
    return [
        {
            "number": task.number,
            "shown": [layouts.field_value(found[task.number].data, name) for name in link.shown],
            "label": label.get(task.pk),
            "outputs": [output for output in written if output.task_id == task.pk],
        }
        for task in tasks
        if task.number in found
    ]


def source_file(review_id: int, user: accounts.User, number: int, field: str) -> str | None:
    """The address in a source task's field, for a lead or someone who was handed its review."""
    link = Link.objects.filter(project=review_id).select_related("project").defer("test").first()
    if link is None or field not in link.shown:
        return None
    home = link.project.organization_id
    source = Task.objects.filter(project=link.source_id or 0, host_id=number)
    handed = Assignment.objects.filter(
        task__showing__source_task__in=source.values("pk"),
        project=review_id,
        annotator__user_id=user.pk,
        annotator__pause="",
    )
    reviewer = handed.exists() and home in accounts.organizations_of(user)
    task = data.tasks(link.source_id or 0, [number]).get(number)
    if task is None or not (reviewer or roles.led_among(user, {review_id: home})):
        return None
    return str(layouts.field_value(task.data, field))


def people(project: Project, table: str) -> list[dict[str, Any]]:
    """The `authors` or the `reviewers` as of the last fit, best first."""
    link = links.links_of(project).review
    question = reports.summary(project)["questions"].get(link.question, {}) if link else {}
    columns = question.get("tables", {}).get(table, {})
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    merit = "ability" if table == "authors" else "reliability"
    return sorted(rows, key=lambda row: (row[merit] is None, -(row[merit] or 0), row["email"]))


def candidates(project: Project) -> QuerySet[Candidate]:
    link = links.links_of(project).exam
    sat = Candidate.objects.filter(project=link.project_id if link else 0)
    return sat.order_by("bluffing", "-ability", "email")
