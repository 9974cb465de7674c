"""Today, and the set-up that leads to it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from crowdqc_django.models import Attention, Mode, Project
from crowdqc_django.pages.base import address, back, chosen, cleaned, lead_page, show
from crowdqc_django.pages.findings import drawn
from crowdqc_django.pages.setting_forms import changes_in, pause_rule, settings_form
from crowdqc_django.selectors import audit, overview, suggestions, today
from crowdqc_django.selectors.lost_classes import lost_classes
from crowdqc_django.services import gold, people, projects, reports, sampling, studies
from crowdqc_django.services.findings import findings
from crowdqc_plugin.insights.wording import count

_TONES = {
    "agreed": "good",
    "decided": "info",
    "gold": "gilt",
    "uncertain": "warn",
    "tie": "bad",
    "single": "muted",
    "unlabelled": "faint",
}
_CONTROL_SETTINGS = ("budget", "price", "currency", "test_exposed_gold")


class Size(forms.Form):
    size = forms.IntegerField()


@lead_page
def today_page(request: HttpRequest, project: Project) -> HttpResponse:
    if project.mode == Mode.OFF:
        return show(request, project, "crowdqc/welcome.html")
    agenda, progress = today.agenda(project), today.progress(project)
    fitted = reports.summary(project)["questions"]
    return show(
        request,
        project,
        "crowdqc/today.html",
        agenda=agenda,
        progress=progress,
        stuck=[(cause, Attention(cause).label, tasks) for cause, tasks in agenda.stuck.items()],
        statuses=[(s, overview.TASK_LISTS[s], progress.statuses[s], t) for s, t in _TONES.items()],
        audited=audit.measured_accuracy(project),
        lost=lost_classes(project) if agenda.malformed or agenda.suspended else [],
        cautions=[f"{name}: {text}" for name, q in fitted.items() for text in q["warnings"]],
        failing=project.lanes.exclude(error="").exists(),
    )


@lead_page
def setup_page(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        return chosen(_STEPS, request.POST.get("do"))(request, project)
    if project.mode == Mode.OFF:
        return show(request, project, "crowdqc/welcome.html")
    progress, savings = today.progress(project), findings(project, studies.savings)
    tasks, unread = sum(progress.statuses.values()), overview.tasks_to_read(project)
    crowd = project.annotators.filter(user_id__isnull=False, answers__gt=0)
    return show(
        request,
        project,
        "crowdqc/setup.html",
        progress=progress,
        tasks=tasks,
        unread=unread,
        read=tasks - unread,
        compared=sum(progress.statuses[status] for status in ("agreed", "uncertain", "tie")),
        people=crowd.count(),
        rated=crowd.filter(trust__isnull=False).count(),
        census=findings(project, studies.census),
        savings=savings,
        savings_html=drawn(project, savings.result),
        gold=suggestions.gold_balance(project).total(),
        exposed=project.gold.filter(readable_until__isnull=False).count(),
        form=settings_form(project, _CONTROL_SETTINGS),
        **pause_rule(project),
    )


def _observe(request: HttpRequest, project: Project) -> HttpResponse:
    if project.mode == Mode.OFF:
        projects.configure(project.pk, request.user, {"mode": Mode.OBSERVE})
    return back(request, "crowdqc is observing. Nobody's work has changed.")


def _take_control(request: HttpRequest, project: Project) -> HttpResponse:
    changes: dict[str, Any] = changes_in(request.POST, project, _CONTROL_SETTINGS)
    projects.configure(project.pk, request.user, changes | {"mode": Mode.CONTROL})
    if "count_history" in request.POST:
        people.confirm_history(project.pk, request.user)
    done = "crowdqc is in control. Annotators press Label as before."
    return back(request, done, address(project, "today"))


def _confirm_history(request: HttpRequest, project: Project) -> HttpResponse:
    paused = people.confirm_history(project.pk, request.user)
    return back(
        request, f"Earlier answers count now. Paused: {', '.join(map(str, paused)) or 'nobody'}."
    )


def _adopt_ground_truth(request: HttpRequest, project: Project) -> HttpResponse:
    made = gold.adopt_ground_truth(project.pk, request.user, None)
    return back(request, f"Gold from the ground-truth flag: {count(len(made), 'task')}.")


def _label_twice(request: HttpRequest, project: Project) -> HttpResponse:
    asked = sampling.label_twice(project.pk, request.user, **cleaned(Size(request.POST)))
    return back(request, f"{count(asked, 'task')} will get a second answer.")


def _draw_audit(request: HttpRequest, project: Project) -> HttpResponse:
    tasks = sampling.draw_audit(project.pk, request.user, **cleaned(Size(request.POST)))
    done = f"{count(tasks, 'label')} drawn at random."
    return back(request, done, address(project, "review", queue="audit"))


_STEPS = {
    "observe": _observe,
    "control": _take_control,
    "confirm-history": _confirm_history,
    "ground-truth": _adopt_ground_truth,
    "label-twice": _label_twice,
    "audit": _draw_audit,
}
