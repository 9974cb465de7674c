"""One request on its way to a view, read the way that the view will read it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.http import HttpRequest, JsonResponse, QueryDict
from django.http.response import HttpResponseBase
from jwt_auth.auth import TokenAuthenticationPhaseout
from rest_framework.exceptions import APIException
from rest_framework.parsers import FormParser, JSONParser, MultiPartParser
from rest_framework.request import Request

from crowdqc_django.host.accounts import User

LEADS_ONLY = "Only a lead can do this while the project is under quality control."


@dataclass
class Denied(Exception):
    detail: str = LEADS_ONLY
    status: int = 403
    context: Mapping[str, Any] = field(default_factory=dict)

    def response(self) -> JsonResponse:
        """In the shape of Label Studio's own errors."""
        body = {"status_code": self.status, "detail": self.detail}
        extra = {"display_context": self.context} if self.context else {}
        return JsonResponse(body | extra, status=self.status)


@dataclass
class Call:
    request: HttpRequest
    view: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    barred: frozenset[int] = frozenset()
    """The controlled projects in which the caller is an annotator."""
    project_id: int = 0
    """The one of these that the route is about."""

    @cached_property
    def user(self) -> User:
        """A legacy token wins over the session, as it does inside Django REST framework."""
        try:
            found = TokenAuthenticationPhaseout().authenticate(self.request)
        except APIException as error:
            raise Denied(str(error.detail), 401) from error
        return found[0] if found else self.request.user

    @cached_property
    def body(self) -> Mapping[str, Any]:
        """Empty unless it is a JSON object or a form."""
        if not self.request.body:
            return {}
        parsers = [JSONParser(), FormParser(), MultiPartParser()]
        try:
            data = Request(self.request, parsers=parsers).data
        except (APIException, RecursionError) as error:
            raise Denied(f"The request's body cannot be read: {error}", 400) from error
        return data if isinstance(data, Mapping) else {}

    def values(self, name: str, source: Mapping[str, Any]) -> list[Any]:
        """Every value given for a name, since views differ in which one they take."""
        given = source.getlist(name) if isinstance(source, QueryDict) else [source.get(name)]
        return [value for value in given if value not in (None, "")]

    def proceed(self, body: Mapping[str, Any] | None = None) -> Any:
        """Run the view, with another body if one is given."""
        if body is not None:
            encoded = vars(self.request)["_body"] = json.dumps(body).encode()
            vars(self.request)["_read_started"] = True
            self.request.META.update(CONTENT_TYPE="application/json", CONTENT_LENGTH=len(encoded))
        return self.view(self.request, *self.args, **self.kwargs)


Handler = Callable[[Call], HttpResponseBase]


def reply(data: Any, status: int = 200) -> JsonResponse:
    return JsonResponse(data, status=status, safe=False)
