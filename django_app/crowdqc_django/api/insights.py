"""Findings that a worker builds, and thresholds."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView, Noted
from crowdqc_django.models.workspace import Threshold
from crowdqc_django.selectors import profiles
from crowdqc_django.services import studies, thresholds
from crowdqc_django.services.findings import findings
from crowdqc_plugin.insights.thresholds import AIMS, Goal

REPORTS = {"insights": studies.insights, "savings": studies.savings, "census": studies.census}


class FindingsSerializer(serializers.Serializer[Any]):
    result = serializers.JSONField(allow_null=True, help_text="Null until it is built: ask again.")
    error = serializers.CharField()
    built_at = serializers.DateTimeField(allow_null=True)
    behind = serializers.BooleanField(help_text="Whether a newer result is due.")


class _FindingsView(LeadView):
    def found(self, builder: Callable[..., Any], **arguments: Any) -> Response:
        return Response(FindingsSerializer(findings(self.project, builder, **arguments)).data)


class ReportView(_FindingsView):
    @extend_schema(responses=FindingsSerializer)
    def get(self, request: Request, report: str, **_: Any) -> Response:
        return self.found(REPORTS[report])


class PersonInsightsView(_FindingsView):
    @extend_schema(responses=FindingsSerializer)
    def get(self, request: Request, user_id: int, **_: Any) -> Response:
        """A person's confusion matrices and work times."""
        return self.found(studies.person, user=profiles.person(self.project, user_id).user_id)


class GoalQuery(serializers.Serializer[Any]):
    question = serializers.CharField(trim_whitespace=False)
    yes = serializers.CharField(trim_whitespace=False, default=None)
    aim = serializers.ChoiceField(AIMS, default=Goal.aim)
    miss_cost = serializers.FloatField(default=Goal.miss_cost, help_text="In false alarms.")
    miss_rate = serializers.FloatField(default=Goal.miss_rate)


class CalibrationView(_FindingsView):
    @extend_schema(parameters=[GoalQuery], responses=FindingsSerializer)
    def get(self, request: Request, **_: Any) -> Response:
        """The threshold that meets a goal on gold, with its curves. Nothing is applied."""
        goal = self.checked(GoalQuery, request.query_params)
        thresholds.check_question(self.project, goal["question"], goal["yes"])
        return self.found(studies.threshold, **goal)


class ThresholdSerializer(serializers.ModelSerializer[Any]):
    class Meta:
        model = Threshold
        fields = ("question", "yes", "score")


class NewThreshold(Noted):
    question = serializers.CharField(trim_whitespace=False)
    yes = serializers.CharField(trim_whitespace=False)
    score = serializers.FloatField()


class QuestionQuery(serializers.Serializer[Any]):
    question = serializers.CharField(trim_whitespace=False)


class ThresholdsView(LeadView):
    @extend_schema(responses=ThresholdSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        return self.page(self.project.thresholds.order_by("question"), ThresholdSerializer)

    @extend_schema(request=NewThreshold, responses={204: None})
    def post(self, request: Request, **_: Any) -> Response:
        """Apply a threshold to the labels."""
        thresholds.set_threshold(self.project.pk, request.user, **self.checked(NewThreshold))
        return Response(status=204)

    @extend_schema(parameters=[QuestionQuery], responses={204: None})
    def delete(self, request: Request, **_: Any) -> Response:
        asked = self.checked(QuestionQuery, request.query_params)
        thresholds.remove_threshold(self.project.pk, request.user, **asked)
        return Response(status=204)
