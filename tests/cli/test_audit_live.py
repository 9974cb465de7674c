"""`crowdqc audit --url` against a real Label Studio that has no plugin."""

import json
import random
import subprocess
from contextlib import closing

import pytest
from lxml import html

from crowdqc_plugin import client
from crowdqc_plugin.client import Server
from crowdqc_plugin.errors import CrowdqcError
from servers import CROWDQC, PASSWORD, environment

CONFIG = """<View><Text name="text" value="$text"/>
<Choices name="pet" toName="text"><Choice value="cat"/><Choice value="dog"/></Choices></View>"""


def answer(user, choice, **fields):
    item = {
        "from_name": "pet",
        "to_name": "text",
        "type": "choices",
        "value": {"choices": [choice]},
    }
    return {"completed_by": user, "result": [item], "ground_truth": False, "lead_time": 4, **fields}


@pytest.fixture(scope="module")
def lead(stock_server):
    with closing(stock_server.lead()) as member:
        yield member


@pytest.fixture(scope="module")
def tokens(lead):
    lead.fetch(
        "POST", "/api/jwt/settings", {"api_tokens_enabled": True, "legacy_api_tokens_enabled": True}
    )
    with closing(lead.invite("auditor@example.com", PASSWORD)) as auditor:
        return {
            "legacy": auditor.fetch("GET", "/api/current-user/token")["token"],
            "personal": auditor.fetch("POST", "/api/token/")["token"],
        }


@pytest.fixture(scope="module")
def project(lead):
    """120 simulated tasks with four answers and a skip each, and one that nobody has touched."""
    users = ({"email": f"audited{n}@example.com", "username": f"audited{n}"} for n in range(5))
    *careful, guesser, skipper = (lead.fetch("POST", "/api/users/", user)["id"] for user in users)
    draw, tasks = random.Random(0), [{"data": {"text": "Untouched"}}]
    for number in range(120):
        truth, guess = draw.choices(["cat", "dog"], k=2)
        given = [answer(user, truth if draw.random() < 0.8 else guess) for user in careful]
        given += [
            answer(guesser, draw.choice(["cat", "dog"])),
            answer(skipper, "cat", was_cancelled=True),
        ]
        tasks.append({"data": {"text": f"Item {number}"}, "annotations": given})
    made = lead.create_project("Audited pets", CONFIG)
    lead.import_tasks(made, tasks)
    return made


def audit(folder, *arguments, token=""):
    command = [*CROWDQC, "audit", "--json", *map(str, arguments)]
    env = environment(LABEL_STUDIO_API_KEY=token)
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_a_live_audit_equals_the_audit_of_an_export(stock_server, tokens, lead, project, tmp_path):
    url, token = stock_server.url, tokens["personal"]
    run = audit(tmp_path, "--url", url, "--project", project, token=token)
    assert run.returncode == 0, run.stderr
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert token not in run.stdout + run.stderr + report
    page = html.fromstring(report)
    assert page.xpath("//h1/text()") == ["Audited pets"]
    assert page.xpath("//tbody//a/@href")[0].startswith(f"{url}/projects/{project}/data?task=")

    live = json.loads(run.stdout)
    assert (live["tasks"], live["answers"], live["left_out"]) == (121, 480, {"skipped": 120})
    assert [p["name"] for p in live["people"] if p["status"] == "at_risk"] == [
        "audited3@example.com"
    ]
    export = lead.get(f"/api/projects/{project}/export?exportType=JSON&download_all_tasks=true")
    (tmp_path / "export.json").write_bytes(export.content)
    saved = json.loads(audit(tmp_path, "export.json").stdout)
    assert saved["questions"] == live["questions"]
    assert [p["trust"] for p in saved["people"]] == [p["trust"] for p in live["people"]]


def test_reading_with_a_legacy_token_changes_nothing(stock_server, tokens, lead, project):
    def state():
        paths = [f"/api/projects/{project}/{part}" for part in ("", "exports/", "export/files")]
        return [lead.fetch("GET", path) for path in (*paths, f"/api/dm/views/?project={project}")]

    before = state()
    server = Server(stock_server.url, tokens["legacy"])
    assert server.project(project).size == len(list(server.tasks(project))) == 121
    assert "audited0@example.com" in server.emails().values()
    assert state() == before


def test_deleting_tasks_during_a_read_loses_none_of_the_others(
    stock_server, tokens, lead, monkeypatch
):
    monkeypatch.setattr(client, "FIRST_PAGE", 3)
    made = lead.create_project("Audited while changing", CONFIG)
    lead.import_tasks(made, [{"text": str(number)} for number in range(20)])
    tasks = Server(stock_server.url, tokens["legacy"]).tasks(made)
    lead.fetch("DELETE", f"/api/tasks/{next(tasks)['id']}/")
    assert [task["data"]["text"] for task in tasks] == [str(number) for number in range(1, 20)]


def test_a_missing_project_is_named_beside_those_that_exist(stock_server, tokens, project):
    with pytest.raises(CrowdqcError, match=rf"no project 9999.* {project} \('Audited pets'\)"):
        Server(stock_server.url, tokens["legacy"]).project(9999)


@pytest.mark.parametrize("kind", ["legacy", "personal"])
def test_a_mistyped_token_is_named_and_never_shown(stock_server, tokens, project, tmp_path, kind):
    token = tokens[kind][:-4] + "AAAA"
    run = audit(tmp_path, "--url", stock_server.url, "--project", project, token=token)
    assert run.returncode == 2
    assert "The token in LABEL_STUDIO_API_KEY was refused" in run.stderr
    assert token[:-4] not in run.stdout + run.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_wrong_path_on_the_right_host_is_named(stock_server, tokens, project):
    with pytest.raises(CrowdqcError, match="does not answer like Label Studio"):
        Server(f"{stock_server.url}/studio", tokens["legacy"]).project(project)
