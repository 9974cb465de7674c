"""The Creative work page: starting a review or an exam, and the outputs with their winners."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from crowdqc_django.api.creative import NewExam, NewReview
from crowdqc_django.models import Project
from crowdqc_django.pages.base import address, back, lead_page, paged, show
from crowdqc_django.pages.entries import entered, filled
from crowdqc_django.selectors import creative
from crowdqc_django.services import reports
from crowdqc_django.services.creative import maps, starting
from crowdqc_plugin.creative.drawing import draw_map
from crowdqc_plugin.creative.screening import PASS_LEVEL


@lead_page
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    state = creative.state(project)
    rows = paged(request, creative.tasks_with_outputs(project))
    question = state["review"] and state["review"]["question"]
    return show(
        request,
        project,
        "crowdqc/creative/overview.html",
        **state,
        rows=rows,
        contests=creative.contests(project, list(rows)),
        totals=reports.summary(project)["questions"].get(question),
        candidates=creative.candidates(project)[:200],
        defaults={"outputs": starting.OUTPUTS, "level": PASS_LEVEL},
    )


@lead_page
@require_POST
def start_review(request: HttpRequest, project: Project) -> HttpResponse:
    starting.start_review(project.pk, request.user, **entered(NewReview, filled(request.POST)))
    message = "The review project is ready. It gets tasks as outputs arrive."
    return back(request, message, address(project, "creative"))


@lead_page
@require_POST
def start_exam(request: HttpRequest, project: Project) -> HttpResponse:
    starting.start_exam(project.pk, request.user, **entered(NewExam, filled(request.POST)))
    message = "Newcomers now take the vocabulary test before their first task."
    return back(request, message, address(project, "creative"))


@lead_page
def similarity_map(request: HttpRequest, project: Project, task_id: int) -> HttpResponse:
    report, drawn = maps.request_map(project, task_id), {}
    if report.result:
        drawn = _drawn(report.result["columns"])
    return show(
        request, project, "crowdqc/creative/map.html", task_id=task_id, report=report, **drawn
    )


def _drawn(columns: dict[str, Any]) -> dict[str, Any]:
    """Outputs are numbered, best first, because their texts often start alike."""
    numbers = range(1, len(columns["text"]) + 1)
    names = [f"{number}. {text}" for number, text in zip(numbers, columns["text"], strict=True)]
    rows = zip(columns["cluster"], numbers, columns["text"], columns["best"], strict=True)
    return {"picture": draw_map(columns | {"output": names}), "outputs": sorted(rows)}
