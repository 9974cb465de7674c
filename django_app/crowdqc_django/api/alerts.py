"""Alerts: their settings, a test, and what has been sent."""

from typing import Any

from django.core.validators import URLValidator
from django.http import HttpRequest
from django.urls import get_script_prefix
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView, Strict, id_field
from crowdqc_django.models.records import Alert, Topic
from crowdqc_django.selectors.alerts import settings_of
from crowdqc_django.services import alerts


def quality_link(request: HttpRequest, project_id: int) -> str:
    return request.build_absolute_uri(f"{get_script_prefix()}projects/{project_id}/quality/")


class AlertSettingsSerializer(Strict):
    recipients = serializers.ListField(child=id_field(), help_text="User ids of leads to e-mail.")
    webhook_url = serializers.CharField(
        allow_blank=True, max_length=2000, validators=[URLValidator(["http", "https"])]
    )
    topics = serializers.ListField(child=serializers.ChoiceField(Topic.choices))


class AlertSettingsView(LeadView):
    serializer_class = AlertSettingsSerializer

    def get(self, request: Request, **_: Any) -> Response:
        return Response(AlertSettingsSerializer(settings_of(self.project)).data)

    def patch(self, request: Request, **_: Any) -> Response:
        changes = self.checked(AlertSettingsSerializer, partial=True)
        link = quality_link(request, self.project.pk)
        saved = alerts.configure(self.project.pk, request.user, link, **changes)
        return Response(AlertSettingsSerializer(saved).data)


class AlertSerializer(serializers.ModelSerializer[Any]):
    class Meta:
        model = Alert
        fields = ("id", "at", "topic", "text", "outcome")


class AlertsView(LeadView):
    @extend_schema(responses=AlertSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        return self.page(self.project.alerts.all(), AlertSerializer)


class TestAlertView(LeadView):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, **_: Any) -> Response:
        """Have a worker send a test."""
        alerts.ask_for_test(self.project.pk, request.user)
        return Response(status=202)
