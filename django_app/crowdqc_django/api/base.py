"""What every resource shares: signing in, the lead's role, paging and errors."""

from collections.abc import Callable, Mapping
from typing import Any

from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.generics import GenericAPIView
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from crowdqc_django.csrf import require_token
from crowdqc_django.host import data
from crowdqc_django.models import Project
from crowdqc_django.services.people import UnknownPerson
from crowdqc_django.services.projects import open_project
from crowdqc_plugin.errors import CrowdqcError


class BrowserOrPersonalToken(SessionAuthentication):
    """Label Studio's middleware signs in both. Only the browser needs a CSRF token."""

    def enforce_csrf(self, request: Request) -> None:
        if not getattr(request, "is_jwt", False):
            require_token(request._request)
            super().enforce_csrf(request._request)  # type: ignore[arg-type]


class Paging(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 10_000


class Strict(serializers.Serializer[Any]):
    """Refuses fields that it does not know, so that a misspelt one is not silently lost."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            raise serializers.ValidationError({unknown[0]: ["There is no such field."]})
        return super().to_internal_value(data)


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**31 - 1, **options)


class Noted(Strict):
    note = serializers.CharField(default="", allow_blank=True, help_text="Why, for the history.")


class SignedInView(GenericAPIView[Any]):
    authentication_classes = [
        api_settings.DEFAULT_AUTHENTICATION_CLASSES[0],
        BrowserOrPersonalToken,
    ]
    permission_classes = [IsAuthenticated]
    filter_backends: list[Any] = []
    pagination_class = Paging

    def get_exception_handler(self) -> Callable[..., Response | None]:
        return _handle

    def checked(
        self, serializer: type[serializers.Serializer[Any]], data: Any = None, **options: Any
    ) -> Any:
        """The request's body, or other data, once it is valid."""
        reader = serializer(data=self.request.data if data is None else data, **options)
        reader.is_valid(raise_exception=True)
        return reader.validated_data

    def page(self, rows: Any, serializer: type[serializers.Serializer[Any]]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)


class LeadView(SignedInView):
    """A resource of one project, for its leads."""

    project: Project

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        project = open_project(kwargs["project_id"], request.user)
        if project is None and data.project(kwargs["project_id"]) is None:
            raise NotFound(f"There is no project {kwargs['project_id']}.")
        if project is None:
            raise PermissionDenied("Only this project's leads can use crowdqc.")
        self.project = project


def _handle(error: Exception, context: Any) -> Response | None:
    if isinstance(error, CrowdqcError):
        return Response({"detail": str(error)}, 404 if isinstance(error, UnknownPerson) else 400)
    response = exception_handler(error, context)
    if isinstance(error, serializers.ValidationError) and response:
        response.data = {"detail": " ".join(_sentences(error.detail)), "errors": error.detail}
    return response


def _sentences(detail: Any, where: str = "") -> list[str]:
    if isinstance(detail, str):
        return [f"{where}{detail}"]
    if isinstance(detail, Mapping):
        named = (
            ("" if name == "non_field_errors" else f"{name}: ", v) for name, v in detail.items()
        )
    else:
        named = (
            ("" if isinstance(v, str) else f"Item {at + 1}, ", v) for at, v in enumerate(detail)
        )
    return [sentence for name, part in named for sentence in _sentences(part, where + name)]
