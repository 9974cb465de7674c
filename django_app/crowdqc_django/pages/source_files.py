"""The picture or recording of a source task, for its reviewers."""

from typing import Any

from django.http import HttpRequest, HttpResponseForbidden
from django.views.decorators.http import require_safe

from crowdqc_django.host import media
from crowdqc_django.pages.base import signed_in
from crowdqc_django.selectors.creative import source_file


@signed_in
@require_safe
def serve(request: HttpRequest, project_id: int, task_id: int, field: str, name: str) -> Any:
    """`name` is there only because players go by a file's extension."""
    address = source_file(project_id, request.user, task_id, field)
    if address is None:
        return HttpResponseForbidden("This file is not part of a task that was handed to you.")
    return media.serve_file(request, task_id, address)
