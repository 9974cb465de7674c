from django.contrib import admin

from crowdqc_django.admin.base import LeadAdmin, OwnProjects
from crowdqc_django.models import Event


@admin.register(Event)
class HistoryAdmin(LeadAdmin):
    list_display = ("at", "project", "by", "action", "annotator", "task_number", "note")
    fields = (*list_display, "detail")
    list_filter = (OwnProjects, "action", "at")
    list_select_related = ("project", "annotator")
    search_fields = ("actor", "annotator__email", "note", "task_number__exact")

    @admin.display(ordering="actor")
    def by(self, event: Event) -> str:
        return event.actor or "crowdqc"
