"""A task's file, for someone whom the caller has cleared although the gate would refuse them."""

from typing import Any
from urllib.parse import unquote, urlsplit

from django.http import Http404, HttpRequest, QueryDict
from django.urls import resolve
from tasks.models import Task

from crowdqc_django.host.creation import own_address
from crowdqc_django.host.gate import files
from crowdqc_django.host.gate.routes import CLOSED, ROUTES, view_name

_FILE_HANDLERS = (files.uploaded, files.local, files.stored)


def serve_file(request: HttpRequest, task_id: int, address: str) -> Any:
    """Label Studio's own reply for an address in the task's data, through its storages."""
    task = Task.objects.select_related("project").get(pk=task_id)
    resolved = task.resolve_uri({"file": address}, task.project)["file"]
    parts = urlsplit(resolved.removeprefix(own_address()))
    match = resolve(unquote(parts.path))
    if ROUTES.get(view_name(match.func), CLOSED).annotator.get("GET") not in _FILE_HANDLERS:
        raise Http404
    vars(request)["GET"] = QueryDict(parts.query)
    return match.func(request, *match.args, **match.kwargs)
