"""What monitors ask for. Neither view needs a login or talks to the broker."""

import os

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from crowdqc_django.operations import diagnosis
from crowdqc_django.operations.metrics import Gauges


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Anyone may ask, so it gives the numbers of the faults and none of their details."""
    faults = [finding.id for finding in diagnosis.processes()]
    return JsonResponse({"ok": not faults, "faults": faults}, status=503 if faults else 200)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    token = os.environ.get("CROWDQC_METRICS_TOKEN")
    given = request.headers.get("Authorization", "")
    if not token or not constant_time_compare(given, f"Bearer {token}"):
        refusal = "Set CROWDQC_METRICS_TOKEN on the server, and send it as a bearer token.\n"
        return HttpResponse(refusal, status=403, content_type="text/plain")
    return HttpResponse(generate_latest(Gauges()), content_type=CONTENT_TYPE_LATEST)
