"""Calls to other servers, under Label Studio's protection against request forgery."""

from typing import Any

from core.utils.exceptions import SsrfBlockedUrlError
from core.utils.io import ssrf_safe_post

from crowdqc_plugin.errors import CrowdqcError


def post(url: str, body: Any, timeout: float) -> None:
    try:
        # As a stream, so that the reply's body is never read, however long or slow it is.
        reply = ssrf_safe_post(url, json=body, timeout=timeout, allow_redirects=False, stream=True)
    except SsrfBlockedUrlError as error:
        raise CrowdqcError("Label Studio refuses local and private addresses.") from error
    reply.close()
    if reply.status_code >= 300:
        raise CrowdqcError(f"The receiver answered {reply.status_code}.")
