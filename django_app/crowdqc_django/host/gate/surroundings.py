"""What Label Studio's front end asks for around the stream, answered so that it shows no error."""

from typing import Any

from django.shortcuts import redirect
from django.urls import get_script_prefix
from users.serializers import UserSerializer

from crowdqc_django.host import data
from crowdqc_django.host.gate import anchors, payloads
from crowdqc_django.host.gate.call import Call, Denied, Handler, reply


def as_stock(call: Call) -> Any:
    return call.proceed()


def constant(content: Any) -> Handler:
    return lambda call: reply(content)


def stream_page(call: Call) -> Any:
    """Every page of the project leads to its stream."""
    path = f"{get_script_prefix()}projects/{call.project_id}/data"
    if call.request.path.rstrip("/") == path and call.request.GET.get("labeling") == "1":
        return call.proceed()
    return redirect(f"{path}?labeling=1")


def projects(call: Call) -> Any:
    """One project or a page of them."""
    query = call.request.GET.copy()
    # The ids are needed to tell which to trim, and an order by a counter would give that away.
    for name in ("fields", "omit", "expand"):
        query.pop(name, None)
    if query.get("include"):
        query["include"] = f"{query['include']},id"
    if "title" not in query.get("ordering", ""):
        query.pop("ordering", None)
    vars(call.request)["GET"] = query
    response = call.proceed()
    if response.status_code != 200:
        return response

    def trimmed(project: Any) -> Any:
        return payloads.project(project, call.user) if project["id"] in call.barred else project

    if "results" in response.data:
        return reply({**response.data, "results": list(map(trimmed, response.data["results"]))})
    return reply(trimmed(response.data))


def tab(call: Call) -> Any:
    """A Data Manager tab that is never stored, in place of the lead's tabs and their filters."""
    view = {"id": 0, "project": call.project_id, "data": {"title": "Default", "type": "list"}}
    return reply([view] if call.request.method == "GET" and "pk" not in call.kwargs else view)


def only_themselves(call: Call) -> Any:
    """Users and memberships: a list holds just the caller, and any other id is refused."""
    named = call.kwargs.get("user_pk", call.kwargs.get("pk"))
    if named is None and call.request.method == "GET":
        # The grid of a project that is open to them names its annotators from this list.
        about = anchors.in_query("project")(call)
        if about and not about & call.barred and all(map(data.project, about)):
            return call.proceed()
        return reply([UserSerializer(call.user, context={"user": call.user}).data])
    moved = call.values("active_organization", call.body) not in (
        [],
        [call.user.active_organization_id],
    )
    if str(named) != str(call.user.pk) or moved:
        raise Denied()
    return call.proceed()


def own_avatar(call: Call) -> Any:
    if call.view.actions.get(str(call.request.method).lower()) != "avatar":
        raise Denied()
    return call.proceed()


def columns(call: Call) -> Any:
    """Only the columns that the stream needs to start."""
    response = call.proceed()
    if response.status_code != 200:
        return response
    needed = (
        c
        for c in response.data["columns"]
        if "data" in (c["id"], c.get("parent")) or c["id"] == "id"
    )
    return reply({"columns": list(needed)})
