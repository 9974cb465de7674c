from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import get_script_prefix

from crowdqc_django.admin.base import LeadAdmin, led
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Project
from crowdqc_django.models.project import SETTINGS
from crowdqc_django.services import projects
from crowdqc_plugin.errors import CrowdqcError

_STATE = ("title", "spent", "reserved", "spent_money", "pending", "published_at")


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    actor: User

    def full_clean(self) -> None:
        """Saving is the last check, since only `configure`, under its lock, knows what is spent."""
        super().full_clean()
        if self.is_bound and not self.errors:
            changes = {name: getattr(self.instance, name) for name in self.changed_data}
            # An emptied box of JSON means no entries.
            changes |= {n: {} for n in ("questions", "mistake_costs") if changes.get(n, {}) is None}
            try:
                projects.configure(self.instance.pk, self.actor, changes)
            except CrowdqcError as error:
                self.add_error(None, str(error))


@admin.register(Project)
class ProjectAdmin(LeadAdmin):
    project_field = "pk"
    form = SettingsForm
    editable = SETTINGS
    fields = (*_STATE, *SETTINGS)
    list_display = ("__str__", "id", "mode", "task_count", "budget", "spent", "reserved", "pending")
    list_filter = ("mode", "policy")
    search_fields = ("title", "id__exact")
    ordering = ("-id",)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        for project_id in led(request) - set(Project.objects.values_list("pk", flat=True)):
            projects.open_project(project_id, request.user)
        return super().changelist_view(request, extra_context)

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.actor = request.user  # The class is made anew for each request.
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """The form has saved it. Writing the whole row would undo what was spent meanwhile."""

    def get_view_on_site_url(self, obj: Any = None) -> str | None:
        return f"{get_script_prefix()}projects/{obj.pk}/quality/" if obj else None
