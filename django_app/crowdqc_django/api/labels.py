"""Consensus labels, tasks that need a lead, and a lead's say on them."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView, Noted, id_field
from crowdqc_django.models import Label, Task
from crowdqc_django.selectors import overview
from crowdqc_django.services import decisions
from crowdqc_plugin.assessment import STATUSES


class LabelSerializer(serializers.ModelSerializer[Any]):
    task = serializers.IntegerField(source="task.number")
    label = serializers.JSONField(source="value")  # type: ignore[assignment]

    class Meta:
        model = Label
        fields = ("task", "question", "label", "confidence", "votes", "status", "details")


class LabelFilter(serializers.Serializer[Any]):
    task = id_field(required=False, source="task__host_id")
    question = serializers.CharField(required=False)
    status = serializers.ChoiceField(STATUSES, required=False)


class LabelsView(LeadView):
    @extend_schema(parameters=[LabelFilter], responses=LabelSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        wanted = self.checked(LabelFilter, request.query_params)
        rows = self.project.labels.filter(**wanted).select_related("task")
        if "task__host_id" in wanted:
            rows = rows.filter(task__project=self.project)
        return self.page(rows.order_by("task", "question"), LabelSerializer)


class TaskSerializer(serializers.ModelSerializer[Any]):
    task = serializers.IntegerField(source="number")

    class Meta:
        model = Task
        fields = ("task", "consensus", "confidence", "votes", "status", "skips", "attention")


class TaskFilter(serializers.Serializer[Any]):
    show = serializers.ChoiceField(list(overview.TASK_LISTS), default="all")


class TasksView(LeadView):
    @extend_schema(parameters=[TaskFilter], responses=TaskSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        show = self.checked(TaskFilter, request.query_params)["show"]
        return self.page(overview.tasks(self.project, show), TaskSerializer)


class TaskAction(Noted):
    action = serializers.ChoiceField(decisions.ACTIONS)
    result = serializers.JSONField(
        default=None, help_text="The Label Studio result to `decide` on."
    )


class TaskActionView(LeadView):
    @extend_schema(request=TaskAction, responses={204: None}, operation_id="crowdqc_task_act")
    def post(self, request: Request, task_id: int, **_: Any) -> Response:
        decisions.act(self.project.pk, request.user, task_id, **self.checked(TaskAction))
        return Response(status=204)
