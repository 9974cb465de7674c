"""The live reader against a stand-in server that fails on cue."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
import pytest

from crowdqc_plugin import client
from crowdqc_plugin.client import Server, ServerUnavailable
from crowdqc_plugin.errors import CrowdqcError

LEGACY = "0123abcd"
DROP = (None, None)
PROJECT = (200, {"title": "Pets", "label_config": "<View/>", "task_number": 2})


def personal(expiry=4_000_000_000):
    return jwt.encode({"token_type": "refresh", "exp": expiry}, "k" * 32)


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(self.path)
        status, body = self.server.replies.pop(0)
        if status is None:
            return
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Location", "/login?next=x")
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(client, "RETRY_DELAYS", (0, 0, 0, 0))
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_passing_faults_are_retried_and_no_task_is_lost_or_repeated(stand_in):
    pages = [(200, {"total": 3 - task, "tasks": [{"id": task}]}) for task in (1, 2)]
    stand_in.replies = [pages[0], (502, "<html>"), DROP, (429, {}), (500, {}), pages[1]]
    assert [task["id"] for task in Server(stand_in.url, LEGACY).tasks(1)] == [1, 2]
    assert len(set(stand_in.paths[1:])) == 1


def test_a_fault_on_the_very_first_request_is_retried(stand_in):
    stand_in.replies = [DROP, PROJECT]
    assert Server(stand_in.url, LEGACY).project(1).title == "Pets"


def test_a_fault_in_the_token_exchange_is_retried_under_the_servers_own_path(stand_in):
    stand_in.replies = [(503, "<html>"), (200, {"access": personal()}), PROJECT]
    assert Server(f"{stand_in.url}/studio/projects/1/data?tab=2", personal()).project(1).size == 2
    assert stand_in.paths == ["/studio/api/token/refresh/"] * 2 + ["/studio/api/projects/1/"]


def test_a_server_that_keeps_failing_is_given_up_on(stand_in):
    stand_in.replies = [(503, "<html>")] * 5
    with pytest.raises(ServerUnavailable, match="after 5 tries: it answered with status 503"):
        Server(stand_in.url, LEGACY).project(1)


@pytest.mark.parametrize("token", [LEGACY, personal()])
@pytest.mark.parametrize("reply", [(200, "<html>"), (404, "<html>"), (200, {"hello": 1})])
def test_another_kind_of_server_is_named_as_the_cause(stand_in, token, reply):
    stand_in.replies = [reply]
    with pytest.raises(CrowdqcError, match="does not answer like Label Studio"):
        Server(stand_in.url, token).project(1)


def test_a_redirect_is_named_and_not_followed(stand_in):
    stand_in.replies = [(307, "")]
    with pytest.raises(CrowdqcError, match=f"redirects to {stand_in.url}/login\\."):
        Server(stand_in.url, personal()).project(1)


def test_a_token_that_the_server_echoes_is_not_shown(stand_in):
    stand_in.replies = [(401, {"detail": f"Unknown token {LEGACY}"})]
    with pytest.raises(CrowdqcError, match="was refused: Unknown token …"):
        Server(stand_in.url, LEGACY).project(1)


@pytest.mark.parametrize(
    ("token", "cause"),
    [("", "Set LABEL_STUDIO_API_KEY"), (f"Token {LEGACY}", "alone"), (personal(1), "has expired")],
)
def test_an_unusable_token_is_refused_before_any_request(stand_in, token, cause):
    with pytest.raises(CrowdqcError, match=cause) as refusal:
        Server(stand_in.url, token)
    assert LEGACY not in str(refusal.value)


@pytest.mark.parametrize("form", ["{}", "ftp://{}", "http://me:secret@{}", "http://{}x", "http://"])
def test_a_malformed_address_is_refused_before_any_request(stand_in, form):
    with pytest.raises(CrowdqcError, match="must look like") as refusal:
        Server(form.format(stand_in.url.removeprefix("http://")), LEGACY)
    assert "secret" not in str(refusal.value)
