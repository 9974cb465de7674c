"""A project's settings and state."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView, Noted, Strict, id_field
from crowdqc_django.models import Event, Project
from crowdqc_django.models.project import SETTINGS
from crowdqc_django.selectors import overview, secrecy, standing
from crowdqc_django.services import projects
from crowdqc_django.services.creative import links
from crowdqc_plugin.trust.pausing import stated_risk

_STATE = ("id", "spent", "reserved", "spent_money", "reserved_money", "pending", "published_at")


class ProjectSerializer(Noted, serializers.ModelSerializer[Any]):
    leads = serializers.ListField(child=id_field(), source="lead_user_ids", required=False)
    note = serializers.CharField(write_only=True, required=False, allow_blank=True)
    pending = serializers.SerializerMethodField()
    pause_rule = serializers.SerializerMethodField()
    not_scored = serializers.DictField(source="form.unscored", read_only=True)
    tasks_to_read = serializers.SerializerMethodField()
    warnings = serializers.SerializerMethodField()

    class Meta:
        model = Project
        fields = (
            *_STATE,
            *SETTINGS,
            "leads",
            "note",
            "pause_rule",
            "not_scored",
            "tasks_to_read",
            "warnings",
        )
        read_only_fields = _STATE

    def get_pending(self, project: Project) -> int:
        return links.pending(project)

    def get_pause_rule(self, project: Project) -> dict[str, float | None]:
        bar = standing.bar_for(project)
        return asdict(bar) | asdict(stated_risk(bar, project.rules))

    def get_tasks_to_read(self, project: Project) -> int:
        return overview.tasks_to_read(project)

    def get_warnings(self, project: Project) -> list[str]:
        return overview.gold_warnings(project) + secrecy.outlet_warnings(project)


class ProjectView(LeadView):
    serializer_class = ProjectSerializer

    def get(self, request: Request, **_: Any) -> Response:
        return Response(ProjectSerializer(self.project).data)

    def patch(self, request: Request, **_: Any) -> Response:
        changes = dict(self.checked(ProjectSerializer, partial=True))
        note = changes.pop("note", "")
        if "lead_user_ids" in changes:
            changes["leads"] = changes.pop("lead_user_ids")
        project = projects.configure(self.project.pk, request.user, changes, note)
        return Response(ProjectSerializer(project).data)


class ClassMapping(Strict):
    question = serializers.CharField(trim_whitespace=False)
    old = serializers.CharField(trim_whitespace=False)
    new = serializers.CharField(trim_whitespace=False)


class MapClassView(LeadView):
    @extend_schema(request=ClassMapping, responses={204: None})
    def post(self, request: Request, **_: Any) -> Response:
        projects.map_class(self.project.pk, request.user, **self.checked(ClassMapping))
        return Response(status=204)


class EventSerializer(serializers.ModelSerializer[Any]):
    task = serializers.IntegerField(source="task_number")
    user = serializers.IntegerField(source="annotator.user_id", default=None)

    class Meta:
        model = Event
        fields = ("id", "at", "actor", "action", "user", "task", "note", "detail")


class HistoryView(LeadView):
    @extend_schema(responses=EventSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        return self.page(self.project.history.select_related("annotator"), EventSerializer)
