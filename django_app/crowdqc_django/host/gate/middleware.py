import logging
from collections.abc import Callable
from typing import Any, NamedTuple

from django.contrib.auth.views import redirect_to_login
from django.db import DatabaseError, connection
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

from crowdqc_django.host import accounts
from crowdqc_django.host.gate import anchors, effects
from crowdqc_django.host.gate.call import Call, Denied
from crowdqc_django.host.gate.routes import CLOSED, OPEN, ROUTES, Route, view_name
from crowdqc_django.models import Mode, Project
from crowdqc_django.selectors import roles
from crowdqc_django.services.ledger import locked

logger = logging.getLogger("crowdqc")

_READS = ("GET", "HEAD", "OPTIONS")
_AFTER = "crowdqc_after"


class Followed(NamedTuple):
    controlled: bool
    organization_id: int | None


def followed_projects() -> dict[int, Followed]:
    # Plain SQL, because every request pays for this query, even in projects that are off.
    with connection.cursor() as cursor:
        cursor.execute("SELECT id, mode, organization_id FROM crowdqc_project WHERE mode <> 'off'")
        return {pk: Followed(mode == Mode.CONTROL, home) for pk, mode, home in cursor.fetchall()}


def barred_projects(user: accounts.User, followed: dict[int, Followed]) -> frozenset[int]:
    """The controlled projects that the user does not lead."""
    controlled = {pk: f.organization_id for pk, f in followed.items() if f.controlled}
    return frozenset(controlled.keys() - roles.led_among(user, controlled) if controlled else ())


class Gate:
    """Denies by default in controlled projects, and tells crowdqc of writes to followed ones."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        after, project_ids = vars(request).pop(_AFTER, (None, ()))
        if after and response.status_code < 300:
            for project_id in project_ids:
                _run(after, project_id, response)
        return response

    def process_view(
        self, request: HttpRequest, view: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> HttpResponseBase | None:
        name = view_name(view)
        in_admin = request.resolver_match and request.resolver_match.app_name == "admin"
        # crowdqc's own views and the admin check their callers themselves.
        if name in OPEN or in_admin or name.startswith("crowdqc_django."):
            return None
        if not (followed := followed_projects()):
            return None
        call = Call(request, view, args, kwargs)
        try:
            return _guard(call, ROUTES.get(name, CLOSED), followed)
        except Denied as denial:
            return denial.response() if hasattr(view, "cls") else _denied_page(request, denial)


def _guard(call: Call, route: Route, followed: dict[int, Followed]) -> HttpResponseBase | None:
    anchored = route.anchor(call)
    named = anchored | anchors.also_named(
        call, with_body=hasattr(call.view, "cls") and not route.bulk
    )
    confined = anchored and anchors.UNREADABLE not in named
    reached = {pk: followed[pk] for pk in named & followed.keys()} if confined else followed
    if any(project.controlled for project in reached.values()):
        if not call.user.is_authenticated:
            raise Denied("Authentication credentials were not provided.", 401)
        call.barred = barred_projects(call.user, reached)
    if call.barred:
        joined = accounts.organizations_of(call.user)
        homes = {followed[pk].organization_id for pk in call.barred}
        if confined and not homes <= joined:
            raise Denied("You are not a member of this project's organisation.")
        if homes & {*joined, call.user.active_organization_id} or named & call.barred:
            return _as_annotator(call, route, anchored, named)
    if call.request.method not in _READS and (after := route.effect(call)):
        vars(call.request)[_AFTER] = after, sorted(named & followed.keys())
    return None


def _as_annotator(
    call: Call, route: Route, anchored: set[int], named: set[int]
) -> HttpResponseBase:
    handler = route.annotator.get(
        "GET" if call.request.method == "HEAD" else str(call.request.method)
    )
    if handler is None:
        raise Denied()
    if route.anchor is not anchors.organisation:
        # A file may lie in several projects' folders. Anything else must be about one project.
        about = anchored & call.barred
        if not about or (
            len(named - {anchors.NOWHERE}) > 1 and route.anchor is not anchors.local_file
        ):
            raise Denied()
        call.project_id = min(about)
    return handler(call)


def _run(after: effects.After, project_id: int, response: HttpResponseBase) -> None:
    try:
        with locked(project_id) as project:
            after(project, response)
    except (DatabaseError, Project.DoesNotExist):
        # Label Studio has saved the change, so the reply stands and the sweep will find it.
        logger.exception("project=%s could not take in a change", project_id)


def _denied_page(request: HttpRequest, denial: Denied) -> HttpResponseBase:
    if denial.status == 401:
        return redirect_to_login(request.get_full_path())
    return render(request, "crowdqc/denied.html", {"detail": denial.detail}, status=denial.status)
