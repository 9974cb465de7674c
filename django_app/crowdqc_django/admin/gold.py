from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from crowdqc_django.admin.base import LeadAdmin, OwnProjects, bulk_action, one_by_one
from crowdqc_django.models import Gold
from crowdqc_django.services import repair


def _repair(how: str, description: str) -> Any:
    each = one_by_one(
        lambda project, actor, task, note: repair.repair(project, actor, task, how, note=note)
    )
    return bulk_action(how, description, each)


@admin.register(Gold)
class GoldAdmin(LeadAdmin):
    subject_field = "task__number"
    list_display = ("task", "project", "answer", "state", "passed", "seen", "practice")
    fields = (*list_display, "explanation", "problem")
    list_filter = (OwnProjects, "state", "practice")
    list_select_related = ("project", "task")
    search_fields = ("task__number__exact", "task__consensus", "explanation")
    search_help_text = "A task's id, or words in its answer or explanation."
    actions = [
        _repair("confirm", "Confirm as it is"),
        _repair("retire", "Retire"),
        bulk_action("undo", "Undo the last change", one_by_one(repair.undo)),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Gold]:
        return super().get_queryset(request).filter(task__host_id__isnull=False)

    @admin.display
    def answer(self, gold: Gold) -> str | None:
        if gold.state in (Gold.State.SUSPENDED, Gold.State.RETIRED):
            return None  # It may no longer fit the form.
        return " or ".join(map(gold.project.form.describe, gold.accepted))[:200]
