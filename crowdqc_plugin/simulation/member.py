"""A member of Label Studio who works through its HTTP API, as the browser does."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import httpx


class Member(httpx.Client):
    id: int
    email: str

    def __init__(self, url: str, transport: httpx.BaseTransport | None = None) -> None:
        hooks = {"request": [self._add_csrf_token]}
        super().__init__(
            base_url=url, transport=transport, event_hooks=hooks, timeout=300, trust_env=False
        )
        self._given_transport = transport

    def _add_csrf_token(self, request: httpx.Request) -> None:
        request.headers.setdefault("X-CSRFToken", self.cookies.get("csrftoken") or "")

    def sign_in(self, email: str, password: str, path: str = "/user/login/") -> Self:
        self.get(path)
        self.post(path, data={"email": email, "password": password, "persist_session": "on"})
        self.id, self.email = self.fetch("GET", "/api/current-user/whoami")["id"], email
        return self

    def invite(self, email: str, password: str) -> "Member":
        """Sign a new member up through this one's invitation link."""
        token = self.fetch("GET", "/api/invite")["token"]
        newcomer = Member(str(self.base_url), self._given_transport)
        return newcomer.sign_in(email, password, f"/user/signup/?token={token}")

    def fetch(self, method: str, path: str, body: Any = None) -> Any:
        """The JSON reply to a request that must succeed."""
        response = self.request(method, path, json=body)
        if not response.is_success:
            problem = f"{method} {path} gave {response.status_code}: {response.text[:500]}"
            raise httpx.HTTPStatusError(problem, request=response.request, response=response)
        return response.json() if response.content else None

    def create_project(self, title: str, config: str, **fields: Any) -> int:
        return int(
            self.fetch(
                "POST", "/api/projects/", {"title": title, "label_config": config, **fields}
            )["id"]
        )

    def import_tasks(self, project: int, tasks: Sequence[Mapping[str, Any]]) -> list[int]:
        reply = self.fetch("POST", f"/api/projects/{project}/import?return_task_ids=true", tasks)
        return sorted(reply["task_ids"])

    def quality(self, project: int, path: str = "", method: str = "GET", body: Any = None) -> Any:
        """Call crowdqc's API."""
        return self.fetch(method, f"/api/crowdqc/projects/{project}/{path}", body)

    def ask(self, project: int) -> httpx.Response:
        """Press the Label button."""
        return self.post(f"/api/dm/actions/?id=next_task&project={project}", json={})

    def submit(self, task: int, result: Any, **fields: Any) -> httpx.Response:
        return self.post(f"/api/tasks/{task}/annotations/", json={"result": result, **fields})
