"""The OpenAPI schemas: crowdqc's, and Label Studio's beside it."""

import re

from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from crowdqc_django.api import urls
from crowdqc_django.api.schema import build


def test_the_schema_lists_every_route_and_builds_without_warnings(start):
    job = start(tasks=0)
    GENERATOR_STATS.reset()
    build.cache_clear()
    schema = job.get("schema/")
    assert (dict(GENERATOR_STATS._warn_cache), dict(GENERATOR_STATS._error_cache)) == ({}, {})
    validate_schema(schema)
    routes = {
        ("/api/crowdqc/projects/{project_id}/" + re.sub(r"<\w+:(\w+)>", r"{\1}", str(p.pattern)), m)
        for p in urls.urlpatterns
        for m in ("get", "post", "put", "patch", "delete")
        if hasattr(p.callback.cls, m)
    }
    assert {(path, m) for path, methods in schema["paths"].items() for m in methods} == routes


def test_label_studios_own_schema_still_builds_and_has_nothing_of_crowdqc(start):
    job = start(tasks=0)
    job.get("schema/")
    response = job.lead.get("/docs/api/schema/json/")
    assert response.json()["info"]["title"] == "Label Studio API"
    assert "/api/projects/{id}/" in response.json()["paths"]
    assert "crowdqc" not in response.text
