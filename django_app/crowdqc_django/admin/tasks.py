from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from crowdqc_django.admin.base import LeadAdmin, OwnProjects, bulk_action, one_by_one
from crowdqc_django.models import Label, Task
from crowdqc_django.services import decisions, gold

_REVIEW = [
    bulk_action("accept", "Accept the consensus", decisions.accept_consensus),
    bulk_action("ask", "Ask for another answer", decisions.ask_again),
    bulk_action("ambiguous", "Mark as ambiguous", one_by_one(decisions.mark_ambiguous)),
    bulk_action("withdraw", "Withdraw the decision", one_by_one(decisions.withdraw_decision)),
    bulk_action(
        "make_gold",
        "Make gold of the consensus",
        lambda project, actor, tasks, note: gold.adopt_consensus(project, actor, tasks),
    ),
]


@admin.register(Task)
class TaskAdmin(LeadAdmin):
    subject_field = "number"
    fields = list_display = (
        *("number", "project", "consensus", "confidence", "votes", "status", "attention"),
        "is_gold",
    )
    list_filter = (OwnProjects, "status", "attention", "is_gold")
    list_select_related = ("project",)
    search_fields = ("number__exact", "consensus")
    search_help_text = "A task's id, or words in its consensus."
    ordering = ("project", "host_id")
    actions = _REVIEW

    def get_queryset(self, request: HttpRequest) -> QuerySet[Task]:
        return super().get_queryset(request).filter(host_id__isnull=False)


@admin.register(Label)
class LabelAdmin(LeadAdmin):
    subject_field = "task__number"
    list_display = ("task", "project", "question", "label", "confidence", "votes", "status")
    fields = ("task", "project", "question", "value", "confidence", "votes", "status", "details")
    list_filter = (OwnProjects, "status")
    list_select_related = ("project", "task")
    search_fields = ("task__number__exact", "question", "task__consensus")
    search_help_text = "A task's id, a question's name, or words in the task's consensus."
    ordering = ("project", "task", "pk")
    actions = _REVIEW

    @admin.display
    def label(self, row: Label) -> str | None:
        kind = row.project.form.questions.get(row.question)
        return None if row.value is None or kind is None else kind.describe(row.value)[:200]
