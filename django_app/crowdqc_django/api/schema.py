"""The OpenAPI schema of crowdqc's own routes."""

import re
import threading
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.settings import patched_settings
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView

_ROOT = "/api/crowdqc/projects/{project_id}/"
_BUILDING = threading.Lock()


def _only_crowdqc(endpoints: list[Any]) -> list[Any]:
    return [endpoint for endpoint in endpoints if endpoint[0].startswith("/api/crowdqc/")]


def _name_operations(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """By method and whole path, so that a list and its items never share a name."""
    for path, operations in result["paths"].items():
        words = re.findall(r"[a-z]+", path.removeprefix(_ROOT)) or ["project"]
        for method, operation in operations.items():
            operation.update(operationId="_".join([method, *words]), tags=words[:1])
    return result


@cache
def build() -> dict[str, Any]:
    ours = {
        "TITLE": "crowdqc API",
        "DESCRIPTION": "Quality control for a Label Studio project.",
        "VERSION": "1",
        "CONTACT": {},
        "PATH_CONVERTER_OVERRIDES": {"id": int},
        "PREPROCESSING_HOOKS": [f"{__name__}._only_crowdqc"],
        "POSTPROCESSING_HOOKS": [f"{__name__}._name_operations"],
    }
    # drf-spectacular's settings are global, and two patches at once would never be undone.
    with _BUILDING, patched_settings(ours):
        return dict(SchemaGenerator().get_schema(public=True))


class SchemaView(LeadView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **_: Any) -> Response:
        """This document."""
        return Response(build())
