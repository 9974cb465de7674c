"""Label Studio switches CSRF checks off for every view. crowdqc's switch them back on."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.csrf import csrf_protect

View = Callable[..., HttpResponseBase]


def require_token(request: HttpRequest) -> None:
    """Make the next check of this request a real one."""
    vars(request).update(_dont_enforce_csrf_checks=False, csrf_processing_done=False)


def enforce_csrf(view: View) -> View:
    protected = csrf_protect(view)

    @wraps(view)
    def enforced(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        require_token(request)
        return protected(request, *args, **kwargs)

    return enforced
