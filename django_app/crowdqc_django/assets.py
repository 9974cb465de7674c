"""Scripts and styles under crowdqc's own URL, since Label Studio serves only its prebuilt ones."""

from functools import cache
from pathlib import Path

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.static import serve

import crowdqc_plugin

_FOLDERS = (
    Path(__file__).parent / "static" / "crowdqc",
    Path(crowdqc_plugin.__file__).parent / "insights" / "static",
)


@cache
def _files() -> dict[str, Path]:
    return {f.relative_to(d).as_posix(): f for d in _FOLDERS for f in d.rglob("*") if f.is_file()}


def asset_url(name: str) -> str:
    """Changes with the file, so that browsers may keep it."""
    return f"{reverse('crowdqc-asset', args=[name])}?v={int(_files()[name].stat().st_mtime)}"


@cache_control(public=True, max_age=86400)
def serve_asset(request: HttpRequest, name: str) -> HttpResponseBase:
    if name not in _files():
        raise Http404
    return serve(request, _files()[name].name, str(_files()[name].parent))
