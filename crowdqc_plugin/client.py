"""Read a project from a running Label Studio, through its SDK, and change nothing there."""

import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx
from label_studio_sdk.core.api_error import ApiError
from label_studio_sdk.core.client_wrapper import SyncClientWrapper

from crowdqc_plugin.errors import CrowdqcError

TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
FIRST_PAGE, LARGEST_PAGE = 100, 2000
_PAGE_SECONDS = 5
_FIRST_TRIES = 3
RETRY_DELAYS = (0.5, 1, 2, 4, 8, 15)
_WHERE = "Copy one from Account & Settings in Label Studio."
_ANNOTATION_FIELDS = (
    *("id", "completed_by", "updated_by", "result", "was_cancelled", "ground_truth"),
    *("created_at", "updated_at", "lead_time", "import_id", "bulk_created"),
)
_TASK_QUERY: dict[str, Any] = {
    "fields": "all",
    # Expanded, a page's annotations share one serializer, which makes the server much faster.
    "expand": "annotations",
    "include": ",".join(["id", "data", *(f"annotations.{name}" for name in _ANNOTATION_FIELDS)]),
    "resolve_uri": "false",
    # Without this, listing tasks can make a project's ML backend save new predictions.
    "review": "true",
}


class ServerUnavailable(CrowdqcError):
    """The server could not be reached, or kept failing. The same request may work later."""


@dataclass(frozen=True)
class Project:
    id: int
    title: str
    config: str
    size: int
    """How many tasks it has."""


class Server:
    def __init__(self, url: str, token: str) -> None:
        self.url = _base_url(url)
        self._token = token.strip()
        self._answered = False
        if not self._token:
            raise CrowdqcError(f"Set {TOKEN_VARIABLE} to a personal or legacy token. {_WHERE}")
        if not re.fullmatch(r"[\w.\-]+", self._token, re.ASCII):
            raise CrowdqcError(
                f"{TOKEN_VARIABLE} must hold the token alone, with no quotes or prefix."
            )
        try:
            # The SDK's transport handles both kinds of token. Its whole client is slow to import.
            self._http = SyncClientWrapper(
                base_url=f"{self.url}/",
                api_key=self._token,
                # A redirect could carry the token to another host.
                httpx_client=httpx.Client(
                    timeout=httpx.Timeout(120, connect=10), follow_redirects=False
                ),
                max_retries=0,  # Its own retries skip timeouts and the token exchange.
            ).httpx_client
        except ApiError as error:
            raise self._refusal(error.status_code, error.body) from None

    def project(self, project_id: int) -> Project:
        found = self._get(f"api/projects/{project_id}/", missing_ok=True)
        if found is None:
            raise CrowdqcError(
                f"{self.url} has no project {project_id} for this token. {self._projects()}"
            )
        if not isinstance(found, dict) or "label_config" not in found:
            raise self._not_label_studio()
        return Project(project_id, found["title"], found["label_config"], found["task_number"] or 0)

    def emails(self) -> dict[int, str]:
        """Of the organisation's members, by user id, if this token may list them."""
        return {
            user["id"]: user["email"] for user in self._get("api/users/", missing_ok=True) or ()
        }

    def tasks(self, project_id: int) -> Iterator[dict[str, Any]]:
        """Tasks as a JSON export has them.

        Each page starts after the last id seen, so none is lost or repeated while people work.
        """
        last, remaining, size = 0, 1, FIRST_PAGE
        while remaining > 0:
            after = {
                "filter": "filter:tasks:id",
                "operator": "greater",
                "type": "Number",
                "value": last,
            }
            query = {"filters": {"conjunction": "and", "items": [after]}, "ordering": ["tasks:id"]}
            began = time.perf_counter()
            page = self._get(
                "api/tasks/",
                project=project_id,
                page_size=size,
                query=json.dumps(query),
                **_TASK_QUERY,
            )
            # Pages grow only while they come quickly, so that heavy tasks never meet a timeout.
            fitting = int(size * _PAGE_SECONDS / (time.perf_counter() - began))
            size = max(10, min(fitting, 4 * size, LARGEST_PAGE))
            if not page["tasks"]:
                return
            yield from page["tasks"]
            last, remaining = page["tasks"][-1]["id"], page["total"] - len(page["tasks"])

    def _projects(self) -> str:
        listed = self._get("api/projects/", page_size=10, include="id,title")["results"]
        names = ", ".join(f"{project['id']} ({project['title']!r})" for project in listed)
        return f"Its projects include {names}." if names else "It can read no project."

    def _get(self, path: str, missing_ok: bool = False, **params: Any) -> Any:
        tries = 0
        while True:
            tries += 1
            try:
                status, body = self._request(path, params)
            except httpx.RequestError as error:
                cause = _cause(error)
                # An address that has never answered is more likely wrong than busy.
                if not self._answered and tries == _FIRST_TRIES:
                    raise ServerUnavailable(f"Cannot reach {self.url}: {cause}.") from None
            else:
                self._answered = True
                if status == 200 and body is not None:
                    return body
                if missing_ok and status in (403, 404) and body is not None:
                    return None
                if status < 500 and status not in (408, 429):
                    raise self._refusal(status, body)
                cause = f"it answered with status {status}"
            if tries > len(RETRY_DELAYS):
                raise ServerUnavailable(f"Gave up on {self.url} after {tries} tries: {cause}.")
            time.sleep(RETRY_DELAYS[tries - 1])

    def _request(self, path: str, params: dict[str, Any]) -> tuple[int, Any]:
        """The status and the JSON body, which is None if the reply is not JSON."""
        replies: list[httpx.Response] = []
        # The SDK hides the reply of a failed token exchange, so keep the last reply seen.
        self._http.httpx_client.event_hooks["response"] = [replies.append]
        try:
            self._http.request(path, method="GET", params=params)
        except (ApiError, ValueError, httpx.InvalidURL):
            if not replies:
                raise CrowdqcError(f"{self.url} is not a usable address.") from None
        reply = replies[-1]
        if reply.is_redirect:
            moved = reply.url.join(reply.headers.get("location", "")).copy_with(query=None)
            raise CrowdqcError(f"{self.url} redirects to {moved}. Give Label Studio's own address.")
        try:
            return reply.status_code, reply.json()
        except ValueError:
            return reply.status_code, None

    def _refusal(self, status: int | None, body: Any) -> CrowdqcError:
        if not isinstance(body, dict) or "detail" not in body:
            return self._not_label_studio()
        detail = str(body["detail"]).replace(self._token, "…")[:300].rstrip(".")
        if status == 401:
            return CrowdqcError(f"The token in {TOKEN_VARIABLE} was refused: {detail}. {_WHERE}")
        return CrowdqcError(f"{self.url} refused the request with status {status}: {detail}.")

    def _not_label_studio(self) -> CrowdqcError:
        return CrowdqcError(f"{self.url} does not answer like Label Studio. Check the address.")


def _base_url(url: str) -> str:
    """The server's root, from that or from the address of a project's page."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or "@" in parts.netloc:
        raise CrowdqcError(
            "The address must look like https://host or http://host:8080, with no name or password."
        )
    root = re.sub(r"/(projects|api)(/.*)?$", "", parts.path).rstrip("/")
    return f"{parts.scheme}://{parts.netloc}{root}"


def _cause(error: httpx.RequestError) -> str:
    if isinstance(error, httpx.TimeoutException):
        return "it did not answer in time"
    if "CERTIFICATE" in str(error):
        return "its certificate is not trusted (SSL_CERT_FILE can name your own authority)"
    if "SSL" in str(error):
        return "it does not speak HTTPS, so try http://"
    return str(error) if isinstance(error, httpx.ConnectError) else "the connection was dropped"
