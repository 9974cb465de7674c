"""What every admin page shares: a lead's own projects only, CSRF checks, and bulk actions."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ActionForm
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLPattern

from crowdqc_django.csrf import enforce_csrf
from crowdqc_django.host.accounts import User
from crowdqc_django.host.projects import organizations_by_project
from crowdqc_django.models import Project
from crowdqc_django.selectors import roles
from crowdqc_django.services.gold import MOST_AT_ONCE
from crowdqc_django.services.ledger import LONGEST_NOTE
from crowdqc_plugin.errors import CrowdqcError

Bulk = Callable[[int, User, list[int], str], object]
"""Takes a project's id, the lead, the ids of tasks or users, and a note."""


def led(request: HttpRequest) -> set[int]:
    """The projects that the caller leads. Every permission check asks, so it is kept."""
    if "crowdqc_led" not in vars(request):
        vars(request)["crowdqc_led"] = roles.led_among(request.user, organizations_by_project())
    return set(vars(request)["crowdqc_led"])


class OwnProjects(admin.SimpleListFilter):
    title = parameter_name = "project"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        rows = Project.objects.filter(pk__in=led(request)).order_by("title").only("title")
        return [(str(project.pk), str(project)) for project in rows]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if (chosen := self.value()) is None:
            return queryset
        return queryset.filter(project__in=[pk for pk in led(request) if str(pk) == chosen])


class NotedAction(ActionForm):
    note = forms.CharField(
        label="Note:",
        required=False,
        max_length=LONGEST_NOTE,
        widget=forms.TextInput({"placeholder": "Why, for the history", "size": 32}),
    )


class LeadAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Read-only, unless a subclass names `editable` fields and saves them through a service."""

    editable: tuple[str, ...] = ()
    project_field = "project"
    subject_field = ""
    """Where a row holds the id that its bulk actions act on."""

    action_form = NotedAction
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_urls(self) -> list[URLPattern]:
        patterns = super().get_urls()
        for pattern in patterns:
            pattern.callback = enforce_csrf(pattern.callback)
        return patterns

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(**{f"{self.project_field}__in": led(request)})

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [name for name in self.fields or () if name not in self.editable]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated and bool(led(request))

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.editable) and self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def bulk_action(name: str, description: str, service: Bulk) -> Any:
    """An admin action that changes all of the selected rows, or none."""

    def action(model_admin: LeadAdmin, request: HttpRequest, rows: QuerySet[Any]) -> None:
        try:
            subjects = _by_project(rows, model_admin.subject_field)
            with transaction.atomic():
                # In one order, so that two leads cannot wait for each other's locks.
                for project_id, ids in sorted(subjects.items()):
                    service(project_id, request.user, sorted(ids), request.POST.get("note", ""))
        except CrowdqcError as error:
            messages.error(request, f"{error} Nothing was changed.")
        else:
            messages.success(request, f"{description}: {sum(map(len, subjects.values()))} done.")

    action.__name__ = name
    return admin.action(description=description, permissions=["view"])(action)


def _by_project(rows: QuerySet[Any], field: str) -> dict[int, set[int]]:
    chosen = list(rows.values_list("project", field)[: MOST_AT_ONCE + 1])
    if len(chosen) > MOST_AT_ONCE:
        raise CrowdqcError(f"Select at most {MOST_AT_ONCE:,} rows at once.")
    subjects = defaultdict(set)
    for project_id, subject in chosen:
        subjects[project_id].add(subject)
    return subjects


def one_by_one(service: Callable[[int, User, int, str], object]) -> Bulk:
    return lambda project_id, actor, ids, note: [service(project_id, actor, i, note) for i in ids]
