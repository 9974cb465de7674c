"""What the Quality pages share: signing in, the lead's role, CSRF, and errors as messages."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from crowdqc_django.csrf import View, enforce_csrf
from crowdqc_django.host import data
from crowdqc_django.models import Project
from crowdqc_django.services.projects import open_project
from crowdqc_plugin.errors import CrowdqcError

T = TypeVar("T")

PAGE_SIZE = 50


def signed_in(view: View) -> View:
    return never_cache(login_required(enforce_csrf(view)))


def lead_page(view: Callable[..., HttpResponseBase]) -> View:
    """For `view(request, project, ...)`. A `CrowdqcError` becomes a message on the page."""

    @wraps(view)
    def page(request: HttpRequest, project_id: int, **arguments: Any) -> HttpResponseBase:
        project = open_project(project_id, request.user)
        if project is None and data.project(project_id) is None:
            raise Http404
        if project is None:
            detail = "Only this project's leads can open its Quality pages."
            return render(request, "crowdqc/denied.html", {"detail": detail}, status=403)
        try:
            return view(request, project, **arguments)
        except CrowdqcError as error:
            messages.error(request, str(error))
            if request.method == "POST":
                return back(request)
            return show(request, project, "crowdqc/page.html", status=400)

    return signed_in(page)


def show(
    request: HttpRequest, project: Project, template: str, status: int = 200, **context: Any
) -> HttpResponse:
    return render(request, template, {"project": project, **context}, status=status)


def back(request: HttpRequest, message: str = "", to: str | None = None) -> HttpResponse:
    """After a POST, go to `to`, the form's `back` field or the same address, and say `message`."""
    if message:
        messages.success(request, message)
    asked = request.POST.get("back")
    own = asked if url_has_allowed_host_and_scheme(asked, None) and str(asked)[0] == "/" else None
    return redirect(to or own or request.get_full_path())


def address(project: Project, name: str, *arguments: Any, **query: Any) -> str:
    path = reverse(f"crowdqc:{name}", args=[project.pk, *arguments])
    return f"{path}?{urlencode(query, doseq=True, safe=',')}" if query else path


def paged(request: HttpRequest, rows: Any) -> "Page[Any]":
    """For `{% include "crowdqc/parts/pager.html" %}`, which reads it as `rows`."""
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """A form's values, or its first mistake as an error."""
    for name, problems in form.errors.items():
        raise CrowdqcError(f"{form[name].label}: {problems[0]}")
    return form.cleaned_data


def chosen(options: dict[str, T], name: str | None) -> T:
    """The entry that a button or a link names."""
    if name not in options:
        raise CrowdqcError(f"Unknown choice {name!r}. Use one of {', '.join(options)}.")
    return options[name]
