"""Label Studio's admin site, opened to leads for crowdqc's models alone."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

_APP = "crowdqc"
_SHARED_VIEWS = ("index", "jsi18n", "login", "logout")


class Site(admin.AdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        if super().has_permission(request):
            return True
        match = request.resolver_match
        name = (match and match.url_name) or ""
        ours = name.startswith(f"{_APP}_") or (
            match is not None and name == "app_list" and match.kwargs["app_label"] == _APP
        )
        return (ours or name in _SHARED_VIEWS) and any(
            registered.has_module_permission(request)
            for model, registered in self._registry.items()
            if model._meta.app_label == _APP
        )

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        staff = super().has_permission(request)
        apps = super().get_app_list(request, app_label)
        return [app for app in apps if staff or app["app_label"] == _APP]

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The admin's own form turns away all but staff, so everyone uses Label Studio's."""
        index = reverse("admin:index")
        if not request.user.is_authenticated:
            return redirect_to_login(request.GET.get("next") or index)
        if not self.has_permission(request):
            raise PermissionDenied
        return redirect(index)
