"""Insights, thresholds and the history."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from crowdqc_django.models import Event, Project
from crowdqc_django.pages.base import back, chosen, cleaned, lead_page, paged, show
from crowdqc_django.pages.findings import drawn
from crowdqc_django.pages.setting_forms import LABELS, Percent
from crowdqc_django.services import studies, thresholds, uploads
from crowdqc_django.services.findings import findings
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.notes import shortened
from crowdqc_plugin.insights.sections import TOPICS

_TOPICS = {topic: title for topic, title in TOPICS.items() if topic != "thresholds"}
_AIMS = {"accuracy": "The best accuracy", "cost": "The lowest cost", "miss_rate": "Few misses"}


@lead_page
def insights_page(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        if "file" not in request.FILES:
            raise CrowdqcError("Choose a file first.")
        upload = uploads.received(request.FILES.getlist("file")[0])
        for warning in uploads.set_attributes(project.pk, request.user, upload):
            messages.warning(request, warning)
        return back(request, "The attributes are saved. The findings will follow shortly.")
    topic = request.GET.get("topic", "summary")
    chosen(_TOPICS, topic)
    found = findings(project, studies.savings if topic == "savings" else studies.insights)
    return show(
        request,
        project,
        "crowdqc/insights.html",
        topics=_TOPICS.items(),
        topic=topic,
        found=found,
        html=drawn(project, [s for s in found.result or () if s["topic"] == topic]),
        attributes=project.attributes.values_list("values", flat=True).first(),
    )


class GoalForm(forms.Form):
    question = forms.ChoiceField()
    yes = forms.TypedChoiceField(label="Class to find", required=False, empty_value=None)
    aim = forms.ChoiceField(label="Aim for", choices=_AIMS.items())
    miss_cost = forms.FloatField(
        label="Cost of a miss", min_value=0.001, help_text="In false alarms. For the lowest cost."
    )
    miss_rate = Percent(
        label="Most misses, %", min_value=0, max_value=100, help_text="For few misses."
    )

    def __init__(self, asked: dict[str, Any], questions: dict[str, list[str]]) -> None:
        defaults = {"question": next(iter(questions)), "aim": "accuracy", "miss_cost": 5}
        values = defaults | {"miss_rate": 5} | asked
        classes = chosen(questions, str(values["question"]))
        super().__init__(values | ({} if values.get("yes") in classes else {"yes": ""}))
        fields: dict[str, Any] = self.fields
        fields["question"].choices = [(name, name) for name in questions]
        fields["yes"].choices = [("", "Automatic"), *((name, name) for name in classes)]


class ThresholdForm(forms.Form):
    question = forms.CharField(strip=False)
    yes = forms.CharField(strip=False)
    score = forms.FloatField()


@lead_page
def thresholds_page(request: HttpRequest, project: Project) -> HttpResponse:
    if request.POST.get("do") == "remove":
        thresholds.remove_threshold(project.pk, request.user, request.POST.get("question", ""))
        return back(request, "The threshold is removed. Labels follow the consensus again.")
    if request.method == "POST":
        thresholds.set_threshold(project.pk, request.user, **cleaned(ThresholdForm(request.POST)))
        return back(request, "The threshold is applied to the labels.")
    questions = thresholds.yes_no_questions(project)
    if not questions:
        return show(request, project, "crowdqc/thresholds.html")
    form = GoalForm(request.GET.dict(), questions)
    found = findings(project, studies.threshold, **cleaned(form))
    return show(
        request,
        project,
        "crowdqc/thresholds.html",
        form=form,
        found=found,
        html=drawn(project, found.result and found.result["sections"]),
        applied=project.thresholds.filter(question__in=questions),
    )


class HistoryQuery(forms.Form):
    user = forms.IntegerField(required=False)
    task = forms.IntegerField(required=False)


@lead_page
def history_page(request: HttpRequest, project: Project) -> HttpResponse:
    query, events = cleaned(HistoryQuery(request.GET)), project.history.select_related("annotator")
    wanted = {"annotator__user_id": query["user"], "task_number": query["task"]}
    rows = paged(request, events.filter(**{k: v for k, v in wanted.items() if v is not None}))
    told = [(event, "; ".join(_details(event))) for event in rows]
    return show(request, project, "crowdqc/history.html", rows=rows, events=told, query=query)


def _details(event: Event) -> Iterator[str]:
    detail = {
        name: value for name, value in event.detail.items() if name not in ("before", "cause")
    }
    changes = detail.pop("changes", {})
    for name, value in {**changes, **detail.pop("labels", {}), **detail}.items():
        title = LABELS.get(name, name.replace("_", " ").capitalize())
        values = value if name in changes and isinstance(value, list) else [value]
        if title.endswith(", %"):
            values = [share and f"{100 * share:g}%" for share in values]
        yield f"{title.removesuffix(', %')}: {' → '.join(map(_words, values))}"


def _words(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name} {_words(part)}" for name, part in value.items()]
    if isinstance(value, list):
        value = ", ".join(map(_words, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value in (None, "") else shortened(str(value), 120)
