"""The review queue, one task, and lists of tasks."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict

from crowdqc_django.host import data
from crowdqc_django.models import Project, Task
from crowdqc_django.pages import items
from crowdqc_django.pages.base import back, chosen, cleaned, lead_page, paged, show
from crowdqc_django.selectors import audit, cases, overview, profiles, queues
from crowdqc_django.selectors.cases import Case
from crowdqc_django.services import decisions, gold, sampling
from crowdqc_plugin.assessment import STATUSES
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.notes import shortened
from crowdqc_plugin.kinds.base import Item
from crowdqc_plugin.kinds.marked import Marked

OWN = "own"
_MOST_LAYERS = 12
_DONE = {
    "decide": "is decided",
    "ambiguous": "is marked as ambiguous",
    "withdraw": "follows its votes again",
    "ask": "will get one more answer",
    "gold": "is gold",
    "right": "is counted as right",
    "wrong": "is counted as wrong",
}


class Place(forms.Form):
    skip = forms.IntegerField(min_value=0, max_value=10**9, required=False)


class TaskQuery(forms.Form):
    show = forms.ChoiceField(choices=overview.TASK_LISTS.items(), required=False)
    status = forms.MultipleChoiceField(choices=zip(STATUSES, STATUSES, strict=True), required=False)
    question = forms.CharField(required=False, strip=False)
    ids = forms.RegexField(r"^[0-9]{1,9}(,[0-9]{1,9}){0,999}$", required=False)
    of = forms.IntegerField(required=False)
    by = forms.IntegerField(required=False)
    resting = forms.BooleanField(required=False)


@lead_page
def review_page(request: HttpRequest, project: Project) -> HttpResponse:
    name, skip = request.GET.get("queue"), cleaned(Place(request.GET))["skip"] or 0
    queue = chosen(queues.QUEUES, name) if name else None
    turn = queues.turn(project, [name] if name else queues.DAILY, skip)
    counts = {key: queues.QUEUES[key].rows(project).count() for key in queues.DAILY[:3]}
    context: dict[str, Any] = {
        "queues": [(key, one.title, counts.get(key)) for key, one in queues.QUEUES.items()],
        "name": name,
        "queue": queues.QUEUES[turn.queue] if turn else queue,
        "turn": turn,
        "skip": skip,
        "audited": audit.measured_accuracy(project),
    }
    if turn and isinstance(turn.subject, Task):
        context |= case_context(project, cases.case_of(project, turn.subject.number))
    elif turn:
        context["missed"] = profiles.missed_gold(project, turn.subject)
    return show(request, project, "crowdqc/review.html", **context)


@lead_page
def task_page(request: HttpRequest, project: Project, task_id: int) -> HttpResponse:
    case = cases.case_of(project, task_id)
    if request.method == "POST":
        done = chosen(_DONE, request.POST.get("do"))
        _act(request, project, case)
        return back(request, f"Task {task_id} {done}.")
    return show(request, project, "crowdqc/task.html", **case_context(project, case))


def _act(request: HttpRequest, project: Project, case: Case) -> None:
    action, note = request.POST["do"], request.POST.get("note", "")
    about = (project.pk, request.user, case.task.number)
    if action in ("right", "wrong"):
        sampling.judge(*about, action == "right", note)
    elif action == "gold":
        result = picked_result(project, case, request.POST)
        given = any((o.voters or o.role) and o.result == result for o in case.options)
        new = gold.NewGold(case.task.number, [result], note, "practice" in request.POST, given)
        gold.set_gold(project.pk, request.user, [new])
    else:
        decided = picked_result(project, case, request.POST) if action == "decide" else None
        decisions.act(*about, action, decided, note)


def picked_result(project: Project, case: Case, values: QueryDict) -> list[Item]:
    key = values.get("option")
    if key == OWN:
        cells = {name: values.getlist(f"own:{name}") for name in project.form.questions}
        return cases.typed_result(project.form, cells, case.data)
    for option in case.options:
        if option.key == key:
            return option.result
    raise CrowdqcError("Pick an answer first.")


def case_context(project: Project, case: Case) -> dict[str, Any]:
    """A tie has no answer picked beforehand, so that Enter cannot settle it unseen."""
    picked = None if case.task.status == "tie" and not case.decided else case.current
    marked = [option for option in case.options if items.has_regions(option.result)]
    shown: dict[str, list[Item]] = {OWN: [], **{o.key: o.result for o in marked[:_MOST_LAYERS]}}
    layers = {
        key: items.parts_of(project.config, case.task.number, case.data, result)
        for key, result in shown.items()
    }
    questions = project.form.questions
    typed = [
        (name, cases.closed_choices(kind, case.data), kind.name == "multichoice")
        for name, kind in questions.items()
    ]
    listed = len(typed) == 1 and not typed[0][2] and 0 < len(typed[0][1]) <= len(case.options)
    drawn = any(isinstance(kind, Marked) for kind in questions.values())
    return {
        "case": case,
        "picked": picked,
        "layers": layers,
        "layer": picked.key if picked and picked.key in layers else OWN,
        "typed": [] if listed or drawn else typed,
        "drawn": drawn,
    }


@lead_page
def tasks_page(request: HttpRequest, project: Project) -> HttpResponse:
    query = cleaned(TaskQuery(request.GET))
    title, tasks = _listed(project, query)
    rows = paged(request, tasks)
    return show(
        request,
        project,
        "crowdqc/tasks.html",
        title=title,
        rows=rows,
        tasks=list(zip(rows, excerpts(project, rows), strict=True)),
        lists=[
            (name, overview.TASK_LISTS[name]) for name in ("all", "attention", "open", *STATUSES)
        ],
        of=query["of"],
    )


def _listed(project: Project, query: dict[str, Any]) -> tuple[str, Any]:
    if query["by"] is not None:
        who = profiles.person(project, query["by"])
        if query["resting"]:
            return f"Labels that rest on {who}", profiles.resting_on(who).order_by("pk")
        return f"Answered by {who}", profiles.answered_by(who).order_by("pk")
    if query["ids"]:
        return "Selected tasks", overview.tasks(project).filter(host_id__in=query["ids"].split(","))
    if query["status"]:
        labels = project.labels.filter(status__in=query["status"])
        labels = labels.filter(question=query["question"]) if query["question"] else labels
        title = " or ".join(overview.TASK_LISTS[status] for status in query["status"])
        return title.capitalize(), overview.tasks(project).filter(pk__in=labels.values("task"))
    name = query["show"] or "all"
    return overview.TASK_LISTS[name], overview.tasks(project, name)


def excerpts(project: Project, tasks: Sequence[Task]) -> list[str]:
    """For each task, a line that tells what it is."""
    found = data.tasks(project.pk, [task.number for task in tasks])
    values = (found[task.number].data.values() if task.number in found else () for task in tasks)
    words = ((str(v)[:200] for v in some if not str(v).startswith("data:")) for some in values)
    return [shortened(" · ".join(some), 110) for some in words]
