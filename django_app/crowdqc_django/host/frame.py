"""crowdqc's place in Label Studio's own pages."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from django.urls import get_script_prefix
from projects.models import Project as HostProject

from crowdqc_django.host.gate.middleware import barred_projects, followed_projects
from crowdqc_django.selectors import roles


def no_tips(request: HttpRequest) -> JsonResponse:
    """Label Studio would fetch these from the internet, and has no switch for it."""
    return JsonResponse({})


def frame_settings(request: HttpRequest) -> dict[str, Any]:
    """What the script on every page needs to know about the person who is signed in."""
    user: Any = request.user
    if not user.is_authenticated:
        return {}
    visible = HostProject.objects.filter(organization_id=user.active_organization_id)
    homes = dict(visible.values_list("pk", "organization_id"))
    return {
        "root": get_script_prefix(),
        "leads": sorted(roles.led_among(user, homes)),
        "labels": sorted(barred_projects(user, followed_projects()) & homes.keys()),
    }
