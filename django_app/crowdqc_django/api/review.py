"""The review queues, a task's votes, and the random audit."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView, Noted
from crowdqc_django.api.labels import TaskSerializer
from crowdqc_django.api.workspace import Draw, TaskCountSerializer
from crowdqc_django.selectors import audit, cases, queues
from crowdqc_django.services import sampling


class QueueFilter(serializers.Serializer[Any]):
    queue = serializers.ChoiceField([q for q in queues.QUEUES if q != "appeals"], default="stuck")


class QueueView(LeadView):
    @extend_schema(parameters=[QueueFilter], responses=TaskSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        queue = queues.QUEUES[self.checked(QueueFilter, request.query_params)["queue"]]
        return self.page(queue.rows(self.project), TaskSerializer)


class OptionSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    result = serializers.JSONField()
    role = serializers.CharField(help_text="gold, decided, consensus or empty.")
    voters = serializers.SerializerMethodField()

    def get_voters(self, option: cases.Option) -> list[int | None]:
        return [voter.user_id for voter in option.voters]


class SetAsideSerializer(serializers.Serializer[Any]):
    user = serializers.IntegerField(source="annotator.user_id", allow_null=True)
    skipped = serializers.BooleanField()
    problems = serializers.JSONField(allow_null=True)


class CaseSerializer(serializers.Serializer[Any]):
    options = OptionSerializer(many=True)
    set_aside = SetAsideSerializer(many=True)


class VotesView(LeadView):
    @extend_schema(responses=CaseSerializer)
    def get(self, request: Request, task_id: int, **_: Any) -> Response:
        return Response(CaseSerializer(cases.case_of(self.project, task_id)).data)


class AuditedSerializer(serializers.Serializer[Any]):
    accuracy = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()
    right = serializers.IntegerField()
    checked = serializers.IntegerField()


class AuditSerializer(serializers.Serializer[Any]):
    measured = AuditedSerializer(allow_null=True)
    waiting = serializers.ListField(child=serializers.IntegerField())


class AuditView(LeadView):
    @extend_schema(responses=AuditSerializer)
    def get(self, request: Request, **_: Any) -> Response:
        """The measured accuracy with its 95% interval, and the drawn tasks still to judge."""
        waiting = audit.waiting(self.project).values_list("number", flat=True)
        state = {"measured": audit.measured_accuracy(self.project), "waiting": waiting}
        return Response(AuditSerializer(state).data)

    @extend_schema(request=Draw, responses=TaskCountSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """Draw labelled tasks at random."""
        drawn = sampling.draw_audit(self.project.pk, request.user, **self.checked(Draw))
        return Response({"tasks": drawn})


class AuditVerdict(Noted):
    right = serializers.BooleanField()


class VerdictView(LeadView):
    @extend_schema(request=AuditVerdict, responses={204: None}, operation_id="crowdqc_audit_judge")
    def post(self, request: Request, task_id: int, **_: Any) -> Response:
        sampling.judge(self.project.pk, request.user, task_id, **self.checked(AuditVerdict))
        return Response(status=204)
