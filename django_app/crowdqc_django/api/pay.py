"""Pay statements, periods and corrections."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import Strict, id_field
from crowdqc_django.api.downloads import CSV, RecordView
from crowdqc_django.exports.statements import statements_file
from crowdqc_django.models.records import PayLine, PayPeriod
from crowdqc_django.selectors import pay
from crowdqc_django.services.pay import close_period, correct


class PayLineSerializer(serializers.ModelSerializer[Any]):
    class Meta:
        model = PayLine
        fields = ("item", "labels", "price", "amount", "corrects", "note")


class Totals(serializers.Serializer[Any]):
    labels = serializers.IntegerField()
    total = serializers.DecimalField(None, 4)


class StatementSerializer(Totals):
    user = serializers.IntegerField(source="person.user_id")
    email = serializers.CharField(source="person.email")
    lines = PayLineSerializer(many=True)


class PayrollSerializer(Totals):
    number = serializers.IntegerField()
    closed = serializers.BooleanField()
    starts_at = serializers.DateTimeField(allow_null=True)
    ends_at = serializers.DateTimeField(allow_null=True)
    currency = serializers.CharField()
    statements = StatementSerializer(many=True)


class PayOptions(Strict):
    period = id_field(default=None, allow_null=True, help_text="Empty for the open period.")
    user = id_field(default=None, allow_null=True, help_text="Empty for everyone.")


class PayView(RecordView):
    @extend_schema(parameters=[PayOptions], responses=PayrollSerializer)
    def get(self, request: Request, **_: Any) -> Response:
        asked = self.checked(PayOptions, request.query_params)
        return Response(PayrollSerializer(pay.payroll(self.project, **asked)).data)


class PayFileView(RecordView):
    @extend_schema(parameters=[PayOptions], responses=CSV)
    def get(self, request: Request, **_: Any) -> StreamingHttpResponse:
        asked = self.checked(PayOptions, request.query_params)
        return statements_file(self.project, **asked).response()


class PayPeriodSerializer(Totals, serializers.ModelSerializer[Any]):
    class Meta:
        model = PayPeriod
        fields = (
            *("number", "starts_at", "ends_at", "closed_at", "closed_by"),
            *("currency", "labels", "total"),
        )


class Closing(Strict):
    through = serializers.DateField(
        default=None, allow_null=True, help_text="Its last day in UTC. Empty closes it now."
    )


class PeriodsView(RecordView):
    @extend_schema(responses=PayPeriodSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        """The closed periods, newest first."""
        return self.page(pay.periods(self.project), PayPeriodSerializer)

    @extend_schema(request=Closing, responses={201: PayPeriodSerializer})
    def post(self, request: Request, **_: Any) -> Response:
        """Close the open period."""
        closed = close_period(self.project.pk, request.user, **self.checked(Closing))
        return Response(PayPeriodSerializer(pay.periods(self.project).get(pk=closed.pk)).data, 201)


class PayCorrection(Strict):
    user = id_field()
    amount = serializers.DecimalField(14, 4, help_text="Negative to take away.")
    note = serializers.CharField(help_text="Why. It is printed on the statement.")
    corrects = id_field(default=None, allow_null=True, help_text="A closed period's number.")


class CorrectionsView(RecordView):
    @extend_schema(request=PayCorrection, responses={201: PayLineSerializer})
    def post(self, request: Request, **_: Any) -> Response:
        line = correct(self.project.pk, request.user, **self.checked(PayCorrection))
        return Response(PayLineSerializer(line).data, 201)
