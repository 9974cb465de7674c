"""Gold: its list, its repair, and its import from a file."""

from typing import Any

from django.db.models import F
from django.db.models.functions import NullIf
from django.http import HttpRequest, HttpResponse, QueryDict

from crowdqc_django.models import Gold, Project
from crowdqc_django.pages.base import address, back, chosen, lead_page, paged, show
from crowdqc_django.pages.review import excerpts, picked_result
from crowdqc_django.selectors import cases, overview, suggestions
from crowdqc_django.selectors.lost_classes import lost_classes
from crowdqc_django.services import gold, repair, uploads
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.gold_import import GoldMapping
from crowdqc_plugin.formats.gold_rows import Status
from crowdqc_plugin.insights.wording import count

_SUGGESTED = 8
_MOST_CLASSES = 10
_REPAIRS = {
    "correct": "Correct the gold",
    "accept": "Accept this answer too",
    "retire": "Retire the gold",
    "confirm": "Keep the gold as it is",
}
_VERDICTS: dict[Status, str] = {
    "conflicting": "bad",
    "ambiguous": "warn",
    "unmatched": "warn",
    "matched": "good",
    "unchanged": "muted",
}


@lead_page
def gold_page(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        return back(request, _adopt(request, project))
    live = project.gold.filter(task__host_id__isnull=False).select_related("task").defer("results")
    state = request.GET.get("state")
    live = live.filter(state=state) if state else live.exclude(state=Gold.State.RETIRED)
    missed = (F("seen") - F("passed")) * 1000 / NullIf("seen", 0)
    rows = paged(request, live.order_by("-state", missed.desc(nulls_last=True), "pk"))
    suggested, balance = (
        suggestions.gold_candidates(project, _SUGGESTED),
        suggestions.gold_balance(project),
    )
    states = overview.gold_states(project)
    return show(
        request,
        project,
        "crowdqc/gold.html",
        rows=rows,
        gold=[
            (row, excerpt, _accepted(project, row), row.seen - row.passed)
            for row, excerpt in zip(
                rows, excerpts(project, [row.task for row in rows]), strict=True
            )
        ],
        states=states,
        balance=balance.most_common(_MOST_CLASSES) if len(balance) <= _MOST_CLASSES else [],
        testing=balance.total(),
        warnings=overview.supply_warnings(project),
        suggested=list(zip(suggested, excerpts(project, suggested), strict=True)),
        lost=lost_classes(project) if Gold.State.SUSPENDED in states else [],
    )


def _accepted(project: Project, row: Gold) -> str:
    """Gold that is out of use may be of a form that has since changed."""
    in_use = row.state in (Gold.State.ACTIVE, Gold.State.QUARANTINED)
    return " or ".join(map(project.form.describe, row.accepted)) if in_use else row.problem


def _adopt(request: HttpRequest, project: Project) -> str:
    tasks = [int(task) for task in request.POST.getlist("task") if task.isdecimal()]
    if not tasks:
        raise CrowdqcError("Tick the tasks that are to become gold.")
    return (
        f"{count(len(gold.adopt_consensus(project.pk, request.user, tasks)), 'task')} became gold."
    )


@lead_page
def repair_page(request: HttpRequest, project: Project, task_id: int) -> HttpResponse:
    """The address says what to change. GET shows what that would do, and POST does it."""
    how, note = request.GET.get("how", ""), request.POST.get("note", "")
    about, task = (project.pk, request.user, task_id), address(project, "task", task_id)
    if request.POST.get("do") == "undo":
        repair.undo(*about)
        return back(request, "The last change to this gold is undone.", task)
    case = cases.case_of(project, task_id)
    if request.POST.get("do") == "explain" and case.gold:
        same = gold.NewGold(task_id, case.gold.results, note, "practice" in request.POST)
        gold.set_gold(project.pk, request.user, [same])
        return back(request, "Saved.", task)
    title = chosen(_REPAIRS, how)
    result = picked_result(project, case, request.GET) if how in ("correct", "accept") else None
    if request.method == "POST":
        repair.repair(*about, how, result, note)
        return back(request, "Done, and everyone is rescored. You can undo it here.", task)
    return show(
        request,
        project,
        "crowdqc/repair.html",
        case=case,
        title=title,
        answer=project.form.describe(project.form.read(result, case.data).labels),
        effect=repair.preview(*about, how, result),
    )


@lead_page
def upload_page(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method != "POST":
        return show(request, project, "crowdqc/gold_upload.html")
    if "file" not in request.FILES:
        raise CrowdqcError("Choose a file first.")
    file = uploads.keep(project, uploads.received(request.FILES.getlist("file")[0]))
    return back(request, to=address(project, "gold-file", file.pk))


@lead_page
def import_page(request: HttpRequest, project: Project, file_id: int) -> HttpResponse:
    """The address holds the mapping. GET previews it, and POST saves it."""
    values, overwrite = request.GET, "overwrite" in request.GET
    reading = {name: values.get(name) or None for name in ("sheet", "encoding", "decimal")}
    upload = uploads.kept(project, file_id, **reading)
    context: dict[str, Any] = {"name": upload.name, "fields": uploads.data_fields(project)}
    try:
        outline = context["outline"] = uploads.outline(project, upload)
        mapping = _mapping(project, values) if "task_column" in values else outline.suggested
        columns = [(name, mapping.label_columns.get(name)) for name in project.form.questions]
        context |= {"mapping": mapping, "questions": columns}
        preview = uploads.preview(project, upload, mapping, overwrite)
    except CrowdqcError as error:
        return show(request, project, "crowdqc/gold_import.html", problem=error, **context)
    if request.method == "POST":
        saved = uploads.import_gold(project, request.user, upload, preview)
        return back(request, f"Imported {count(saved, 'gold task')}.", address(project, "gold"))
    tally, order = preview.counts, list(_VERDICTS)
    return show(
        request,
        project,
        "crowdqc/gold_import.html",
        counts=[(verdict, tally[verdict], tone) for verdict, tone in _VERDICTS.items()],
        matched=tally["matched"],
        rows=paged(request, sorted(preview.rows, key=lambda row: order.index(row.status))),
        **context,
    )


def _mapping(project: Project, values: QueryDict) -> GoldMapping:
    columns = {name: values.get(f"answer:{name}") for name in project.form.questions}
    return GoldMapping(
        values.get("task_column") or None,
        values.get("data_field") or None,
        {name: column for name, column in columns.items() if column},
        values.get("explanation_column") or None,
    )
