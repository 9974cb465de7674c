"""Gold: listing, making and repairing it."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView, Noted, Strict, id_field
from crowdqc_django.api.labels import TaskSerializer
from crowdqc_django.models import Gold
from crowdqc_django.selectors import suggestions
from crowdqc_django.services import gold, repair
from crowdqc_django.services.gold import NewGold
from crowdqc_plugin.errors import CrowdqcError


class GoldSerializer(serializers.ModelSerializer[Any]):
    task = serializers.IntegerField(source="task.number")
    result = serializers.SerializerMethodField()
    also_accept = serializers.SerializerMethodField()

    class Meta:
        model = Gold
        fields = (
            *("task", "result", "also_accept", "accepted", "explanation", "practice"),
            *("state", "problem", "passed", "seen", "readable_until"),
        )

    def get_result(self, row: Gold) -> list[dict[str, Any]]:
        return list(row.results[0])

    def get_also_accept(self, row: Gold) -> list[list[dict[str, Any]]]:
        return list(row.results[1:])


class NewGoldSerializer(Strict):
    task = id_field()
    result = serializers.JSONField()
    also_accept = serializers.ListField(child=serializers.JSONField(), default=list)
    explanation = serializers.CharField(
        default=None, allow_blank=True, allow_null=True, max_length=10_000
    )
    practice = serializers.BooleanField(default=None, allow_null=True)


class GoldView(LeadView):
    @extend_schema(responses=GoldSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        rows = self.project.gold.filter(task__host_id__isnull=False).exclude(
            state=Gold.State.RETIRED
        )
        return self.page(rows.select_related("task").order_by("task__number"), GoldSerializer)

    @extend_schema(request=NewGoldSerializer(many=True), responses={201: GoldSerializer(many=True)})
    def post(self, request: Request, **_: Any) -> Response:
        items = [
            NewGold(
                row["task"],
                [row["result"], *row["also_accept"]],
                row["explanation"],
                row["practice"],
            )
            for row in self.checked(NewGoldSerializer, many=True, max_length=gold.MOST_AT_ONCE)
        ]
        made = gold.set_gold(self.project.pk, request.user, items)
        return Response(GoldSerializer(made, many=True).data, 201)


class Adoption(Strict):
    source = serializers.ChoiceField(["ground_truth", "my_answers", "consensus"])  # type: ignore[assignment]
    tasks = serializers.ListField(child=id_field(), default=None, max_length=gold.MOST_AT_ONCE)


class AdoptView(LeadView):
    @extend_schema(request=Adoption, responses={201: GoldSerializer(many=True)})
    def post(self, request: Request, **_: Any) -> Response:
        asked = self.checked(Adoption)
        if asked["tasks"] is None and asked["source"] != "ground_truth":
            raise CrowdqcError("tasks: say which tasks are to become gold.")
        adopt = {
            "ground_truth": gold.adopt_ground_truth,
            "my_answers": gold.adopt_own_answers,
            "consensus": gold.adopt_consensus,
        }[asked["source"]]
        made = adopt(self.project.pk, request.user, asked["tasks"])
        return Response(GoldSerializer(made, many=True).data, 201)


class SuggestionsView(LeadView):
    @extend_schema(responses=TaskSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        return self.page(suggestions.gold_candidates(self.project), TaskSerializer)


class Repair(Noted):
    how = serializers.ChoiceField(repair.REPAIRS)
    result = serializers.JSONField(default=None)
    preview = serializers.BooleanField(
        default=False, help_text="Say what would change, and change nothing."
    )


class RepairView(LeadView):
    @extend_schema(request=Repair, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, task_id: int, **_: Any) -> Response:
        asked = self.checked(Repair)
        change = (self.project.pk, request.user, task_id, asked["how"], asked["result"])
        if asked["preview"]:
            return Response(asdict(repair.preview(*change)))
        return Response(GoldSerializer(repair.repair(*change, asked["note"])).data)


class UndoView(LeadView):
    @extend_schema(request=Noted, responses=GoldSerializer)
    def post(self, request: Request, task_id: int, **_: Any) -> Response:
        undone = repair.undo(self.project.pk, request.user, task_id, **self.checked(Noted))
        return Response(GoldSerializer(undone).data)
