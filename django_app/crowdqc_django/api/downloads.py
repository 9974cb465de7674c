"""What the resources that answer with a file share."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView
from crowdqc_django.exports.sources import UnknownRecord

CSV = {(200, "text/csv"): OpenApiTypes.STR}
TABLE = CSV | {(200, "application/jsonl"): OpenApiTypes.STR}


class RecordView(LeadView):
    def perform_content_negotiation(self, request: Any, force: bool = False) -> Any:
        """A client that accepts only text/csv still gets its file."""
        return super().perform_content_negotiation(request, force=True)

    def handle_exception(self, exc: Exception) -> Response:
        missing = isinstance(exc, UnknownRecord)
        return super().handle_exception(NotFound(str(exc)) if missing else exc)
