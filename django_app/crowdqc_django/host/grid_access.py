"""Who gets crowdqc's part of the Data Manager."""

from typing import Any

from core.current_request import get_current_request

from crowdqc_django.host.accounts import User
from crowdqc_django.models import Mode, Project
from crowdqc_django.selectors import roles


def mode_for(user: User, project_id: int) -> str:
    """The project's mode for its leads, and `off` for anyone else. Looked up once a request."""
    request = get_current_request()
    known: dict[Any, str] = vars(request).setdefault("crowdqc_modes", {}) if request else {}
    key = getattr(user, "pk", None), project_id
    if key not in known:
        followed = Project.objects.filter(pk=project_id).exclude(mode=Mode.OFF)
        row = followed.values_list("mode", "organization_id").first()
        known[key] = row[0] if row and user and roles.led_among(user, {project_id: row[1]}) else ""
    return known[key] or Mode.OFF


def caller_leads(project_id: int) -> bool:
    """For hooks that Label Studio gives no user."""
    return mode_for(getattr(get_current_request(), "user", None), project_id) != Mode.OFF
