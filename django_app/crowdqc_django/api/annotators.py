"""People: their trust, pausing and resuming them, and their appeals."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView, Noted, SignedInView, Strict, id_field
from crowdqc_django.models import Annotator
from crowdqc_django.selectors import standing
from crowdqc_django.services import people


class AnnotatorSerializer(serializers.ModelSerializer[Any]):
    user = serializers.IntegerField(source="user_id")
    status = serializers.CharField()

    class Meta:
        model = Annotator
        fields = (
            *("user", "email", "answers", "trust", "low", "high", "status", "skips", "paid"),
            *(
                "gold_passed",
                "gold_seen",
                "flags",
                "median_seconds",
                "breakdown",
                "exempt",
                "limit",
            ),
            *("pause", "pause_reason", "paused_at", "appeal", "appeal_reply"),
        )


class AnnotatorsView(LeadView):
    @extend_schema(responses=AnnotatorSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        rows = self.project.annotators.filter(source=Annotator.Source.PERSON).order_by("user_id")
        return self.page(rows, AnnotatorSerializer)


class Adjustment(Strict):
    exempt = serializers.BooleanField(required=False)
    limit = id_field(required=False, allow_null=True)
    among = serializers.ListField(
        child=id_field(),
        required=False,
        allow_null=True,
        max_length=10_000,
        help_text="The only tasks, gold included, to hand this person. Null for any.",
    )


class AnnotatorView(LeadView):
    @extend_schema(responses=AnnotatorSerializer, operation_id="crowdqc_annotator")
    def get(self, request: Request, user_id: int, **_: Any) -> Response:
        person = self.project.annotators.filter(user_id=user_id).first()
        if person is None:
            raise NotFound(f"User {user_id} has not worked in this project.")
        return Response(AnnotatorSerializer(person).data)

    @extend_schema(request=Adjustment, responses=AnnotatorSerializer)
    def patch(self, request: Request, user_id: int, **_: Any) -> Response:
        person = people.adjust(self.project.pk, user_id, request.user, **self.checked(Adjustment))
        return Response(AnnotatorSerializer(person).data)


class AnnotatorActionView(LeadView):
    @extend_schema(request=Noted, responses=AnnotatorSerializer)
    def post(self, request: Request, user_id: int, action: str, **_: Any) -> Response:
        person = people.ACTIONS[action](
            self.project.pk, user_id, request.user, **self.checked(Noted)
        )
        return Response(AnnotatorSerializer(person).data)


class ReplayedSerializer(serializers.Serializer[Any]):
    user = serializers.IntegerField(source="person.user_id")
    email = serializers.CharField(source="person.email")
    after = serializers.IntegerField(help_text="How many gold answers it took.")
    reason = serializers.CharField()


class ReplayView(LeadView):
    @extend_schema(responses=ReplayedSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        """Whom the pause rule would stop if gold answers from before control counted."""
        return self.page(standing.replay_rule(self.project), ReplayedSerializer)

    @extend_schema(request=Noted, responses=AnnotatorSerializer(many=True))
    def post(self, request: Request, **_: Any) -> Response:
        """Let those answers count, which pauses these people."""
        paused = people.confirm_history(self.project.pk, request.user, **self.checked(Noted))
        return self.page(paused, AnnotatorSerializer)


class Appeal(Strict):
    text = serializers.CharField()


class AppealView(SignedInView):
    @extend_schema(request=Appeal, responses={204: None})
    def post(self, request: Request, project_id: int) -> Response:
        """For a paused annotator: ask the leads to lift the pause."""
        people.appeal(project_id, request.user, **self.checked(Appeal))
        return Response(status=204)
