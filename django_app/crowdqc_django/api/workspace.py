"""Today's figures, one person in depth, and an annotator's own standing."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.annotators import AnnotatorSerializer
from crowdqc_django.api.base import LeadView, Noted, SignedInView, Strict
from crowdqc_django.models.workspace import TrustPoint
from crowdqc_django.selectors import profiles, today
from crowdqc_django.selectors.lost_classes import lost_classes
from crowdqc_django.services import relabel, sampling


def counts() -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField())


class OfferSerializer(serializers.Serializer[Any]):
    labels = serializers.IntegerField()
    cost = serializers.DecimalField(max_digits=None, decimal_places=4)
    funded = serializers.BooleanField()


class ProgressSerializer(serializers.Serializer[Any]):
    statuses = counts()
    expected_accuracy = serializers.FloatField(allow_null=True)
    votes_a_task = serializers.FloatField(allow_null=True)
    saved = serializers.IntegerField(allow_null=True)
    second_opinions = OfferSerializer(allow_null=True)


class AgendaSerializer(serializers.Serializer[Any]):
    paused = AnnotatorSerializer(many=True)
    slipping = AnnotatorSerializer(many=True)
    stuck = counts()
    open = serializers.IntegerField()
    unfunded = serializers.IntegerField()
    malformed = serializers.IntegerField()
    quarantined = serializers.IntegerField()
    suspended = serializers.IntegerField()
    gold_warnings = serializers.ListField(child=serializers.CharField())
    tasks_to_read = serializers.IntegerField()


class LostClassSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    old = serializers.CharField()
    classes = serializers.ListField(child=serializers.CharField())


class TodaySerializer(serializers.Serializer[Any]):
    progress = ProgressSerializer()
    agenda = AgendaSerializer()
    lost_classes = LostClassSerializer(many=True)


class TodayView(LeadView):
    @extend_schema(responses=TodaySerializer)
    def get(self, request: Request, **_: Any) -> Response:
        """Where the project stands, and what needs a lead."""
        reads = {"progress": today.progress, "agenda": today.agenda, "lost_classes": lost_classes}
        found = {name: read(self.project) for name, read in reads.items()}
        return Response(TodaySerializer(found).data)


class Draw(Strict):
    size = serializers.IntegerField(min_value=1, max_value=sampling.MOST_DRAWN)


class TaskCountSerializer(serializers.Serializer[Any]):
    tasks = serializers.IntegerField()


class LabelTwiceView(LeadView):
    @extend_schema(request=Draw, responses=TaskCountSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """Buy a second answer for a random sample of the tasks that have one."""
        asked = sampling.label_twice(self.project.pk, request.user, **self.checked(Draw))
        return Response({"tasks": asked})


class TrustPointSerializer(serializers.ModelSerializer[Any]):
    class Meta:
        model = TrustPoint
        fields = ("at", "answers", "trust", "low", "high")


class MissSerializer(serializers.Serializer[Any]):
    task = serializers.IntegerField(source="check.gold.task.number")
    at = serializers.DateTimeField(source="check.at")
    given = serializers.CharField()
    truth = serializers.CharField()


class RecordSerializer(serializers.Serializer[Any]):
    trust_history = TrustPointSerializer(many=True)
    missed_gold = MissSerializer(many=True)
    resting = serializers.IntegerField(help_text="Tasks with at most one other vote.")
    relabel = OfferSerializer()


class RecordView(LeadView):
    @extend_schema(responses=RecordSerializer)
    def get(self, request: Request, user_id: int, **_: Any) -> Response:
        person = profiles.person(self.project, user_id)
        resting = profiles.resting_on(person).count()
        record = {
            "trust_history": profiles.trust_history(person),
            "missed_gold": profiles.missed_gold(self.project, person),
            "resting": resting,
            "relabel": today.offer(self.project, min(resting, relabel.MOST_AT_ONCE)),
        }
        return Response(RecordSerializer(record).data)


class RelabelView(LeadView):
    @extend_schema(request=Noted, responses=TaskCountSerializer)
    def post(self, request: Request, user_id: int, **_: Any) -> Response:
        """Buy another answer for the labels that rest on this person."""
        asked = relabel.relabel(self.project.pk, user_id, request.user, **self.checked(Noted))
        return Response({"tasks": asked})


class OwnStandingSerializer(serializers.Serializer[Any]):
    paused = serializers.BooleanField()
    pause_reason = serializers.CharField()
    appeal = serializers.CharField()
    appeal_reply = serializers.CharField(allow_null=True)
    as_of = serializers.DateTimeField(allow_null=True)
    answers = serializers.IntegerField(allow_null=True)
    trust = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class StandingView(SignedInView):
    @extend_schema(responses=OwnStandingSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """For an annotator: their own standing, which no single answer moves."""
        user: Any = request.user
        return Response(OwnStandingSerializer(profiles.own_standing(project_id, user.pk)).data)
