"""Creative work: starting a review or an entry exam, and their results."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView, Strict, id_field
from crowdqc_django.models.creative import Candidate, Output
from crowdqc_django.selectors import creative
from crowdqc_django.services.creative import maps, starting
from crowdqc_plugin.creative.screening import PASS_LEVEL


class CreativeView(LeadView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **_: Any) -> Response:
        return Response(creative.state(self.project))


class NewReview(Strict):
    question = serializers.CharField(trim_whitespace=False)
    style = serializers.ChoiceField(starting.REVIEW_STYLES)  # type: ignore[assignment]
    outputs = serializers.IntegerField(
        min_value=2, max_value=100, default=starting.OUTPUTS, help_text="To collect for each task."
    )
    budget = id_field(default=None, allow_null=True, help_text="The most reviews to buy.")


class StartReviewView(LeadView):
    @extend_schema(request=NewReview, responses={201: OpenApiTypes.OBJECT})
    def post(self, request: Request, **_: Any) -> Response:
        starting.start_review(self.project.pk, request.user, **self.checked(NewReview))
        self.project.refresh_from_db()
        return Response(creative.state(self.project), 201)


class NewExam(Strict):
    field = serializers.CharField(help_text="The field of a task that holds its source sentence.")
    level = serializers.FloatField(
        default=PASS_LEVEL, help_text="The share of sentences that a person should manage."
    )


class StartExamView(LeadView):
    @extend_schema(request=NewExam, responses={201: OpenApiTypes.OBJECT})
    def post(self, request: Request, **_: Any) -> Response:
        starting.start_exam(self.project.pk, request.user, **self.checked(NewExam))
        self.project.refresh_from_db()
        return Response(creative.state(self.project), 201)


class OutputSerializer(serializers.ModelSerializer[Any]):
    task = serializers.IntegerField(source="task.number")

    class Meta:
        model = Output
        fields = ("task", "text", "authors", "quality", "reviews", "best")


class OutputFilter(serializers.Serializer[Any]):
    task = id_field(required=False, source="task__host_id")


class OutputsView(LeadView):
    @extend_schema(parameters=[OutputFilter], responses=OutputSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        wanted = self.checked(OutputFilter, request.query_params)
        return self.page(creative.outputs(self.project).filter(**wanted), OutputSerializer)


class AuthorSerializer(serializers.Serializer[Any]):
    user = serializers.IntegerField(allow_null=True)
    email = serializers.CharField()
    ability = serializers.FloatField(allow_null=True)
    outputs = serializers.IntegerField()
    wins = serializers.IntegerField()


class AuthorsView(LeadView):
    @extend_schema(responses=AuthorSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        return self.page(creative.people(self.project, "authors"), AuthorSerializer)


class ReviewerSerializer(serializers.Serializer[Any]):
    user = serializers.IntegerField(allow_null=True)
    email = serializers.CharField()
    reviews = serializers.IntegerField()
    bias = serializers.FloatField(allow_null=True)
    reliability = serializers.FloatField(allow_null=True)


class ReviewersView(LeadView):
    @extend_schema(responses=ReviewerSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        return self.page(creative.people(self.project, "reviewers"), ReviewerSerializer)


class CandidateSerializer(serializers.ModelSerializer[Any]):
    user = serializers.IntegerField(source="user_id")

    class Meta:
        model = Candidate
        fields = ("user", "email", "known", "ability", "bluffing", "passed")


class CandidatesView(LeadView):
    @extend_schema(responses=CandidateSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        return self.page(creative.candidates(self.project), CandidateSerializer)


class MapView(LeadView):
    @extend_schema(responses={200: OpenApiTypes.OBJECT, 202: OpenApiTypes.OBJECT})
    def get(self, request: Request, task_id: int, **_: Any) -> Response:
        """202 while a worker is building it: ask again."""
        report = maps.request_map(self.project, task_id)
        return Response(
            {"map": report.result, "error": report.error}, 202 if report.wanted else 200
        )
