from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from crowdqc_django.admin.base import LeadAdmin, OwnProjects, bulk_action, one_by_one
from crowdqc_django.models import Annotator
from crowdqc_django.services import people
from crowdqc_plugin.insights.wording import percent


def _action(name: str, description: str) -> Any:
    service = people.ACTIONS[name]
    each = one_by_one(lambda project, actor, user, note: service(project, user, actor, note))
    return bulk_action(name, description, each)


@admin.register(Annotator)
class AnnotatorAdmin(LeadAdmin):
    subject_field = "user_id"
    editable = ("exempt", "limit")
    fields = (
        *("email", "project", "status", "accuracy", "answers", "paid", "gold_right"),
        *("pause", "pause_reason", "paused_at", "appeal", *editable),
    )
    list_display = ("email", "project", "status", "accuracy", "answers", "gold_right", "pause")
    list_filter = (OwnProjects, "pause", "at_risk")
    list_select_related = ("project",)
    search_fields = ("email",)
    ordering = ("email", "pk")
    actions = [
        _action("pause", "Pause"),
        _action("resume", "Resume"),
        _action("retrain", "Send to retrain"),
        _action("keep-pause", "Turn down the appeal"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Annotator]:
        return super().get_queryset(request).filter(source=Annotator.Source.PERSON)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if changes := {name: form.cleaned_data[name] for name in form.changed_data}:
            people.adjust(obj.project_id, obj.user_id, request.user, **changes)

    @admin.display(description="Trust", ordering="trust")
    def accuracy(self, person: Annotator) -> str | None:
        if person.trust is None:
            return None
        return f"{percent(person.trust)} ({percent(person.low)} to {percent(person.high)})"

    @admin.display(description="Gold passed", ordering="gold_passed")
    def gold_right(self, person: Annotator) -> str:
        return f"{person.gold_passed} of {person.gold_seen}"
