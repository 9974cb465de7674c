"""With mode `off`, and for a lead's scripts, Label Studio is as it was."""

import json
import re

import pytest
from label_studio_sdk import LabelStudio

import servers
from team import Job, choice, config

# Times, random ids and the port differ between any two runs.
VARYING = re.compile(
    r"\d{4}-\d\d-\d\dT[\d:.]+Z?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|127\.0\.0\.1:\d+|\"duration\": [\d.e-]+"
)


def transcript(server, before=lambda lead, project: None):
    lead, replies = server.lead(), []
    member = lead.invite("member@example.com", servers.PASSWORD)
    project, other = (
        lead.create_project(title, config(), maximum_annotations=2) for title in ("Pets", "More")
    )
    before(lead, other)
    first, second = lead.import_tasks(
        project, [{"data": {"text": "A cat"}}, {"data": {"text": "A dog"}}]
    )
    for who, method, path, body in [
        (
            lead,
            "POST",
            f"tasks/{first}/annotations/",
            {"result": choice("cat"), "ground_truth": True},
        ),
        (member, "POST", f"dm/actions/?id=next_task&project={project}", {}),
        (member, "POST", f"tasks/{first}/drafts", {"result": choice("dog")}),
        (member, "POST", f"tasks/{first}/annotations/", {"result": choice("dog")}),
        (member, "GET", f"projects/{project}/next/", None),
        (member, "POST", f"tasks/{second}/annotations/", {"result": [], "completed_by": lead.id}),
        (member, "PATCH", "annotations/1/", {"result": choice("dog")}),
        (member, "GET", f"tasks/{first}/", None),
        (member, "GET", f"tasks/?project={project}&fields=all", None),
        (lead, "GET", f"tasks/?project={project}", None),
        (lead, "GET", f"dm/columns/?project={project}", None),
        (lead, "GET", f"dm/actions/?project={project}", None),
        (member, "GET", f"projects/{project}/", None),
        (member, "GET", f"projects/{project}/export?exportType=JSON", None),
        (member, "GET", f"users/?project={project}", None),
        (member, "GET", "tasks/999/", None),
        (member, "DELETE", "annotations/1/", None),
        (member, "DELETE", f"projects/{project}/", None),
    ]:
        response = who.request(method, f"/api/{path}", json=body)
        content = response.json() if response.content else None
        if isinstance(content, dict):
            content.pop("exc_info", None)
        replies.append((method, path, response.status_code, VARYING.sub("", json.dumps(content))))
    return replies


def test_a_project_that_is_off_answers_exactly_as_stock(tmp_path):
    def control_the_other(lead, project):
        lead.quality(project, "", "PATCH", {"mode": "control"})

    # Label Studio joins some ids in the order of a set of strings.
    with servers.serve_stock(tmp_path / "stock", PYTHONHASHSEED="0") as stock:
        expected = transcript(stock)
    with servers.serve(tmp_path / "ours", PYTHONHASHSEED="0") as ours:
        assert transcript(ours, control_the_other) == expected


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_leads_sdk_script_works_in_a_controlled_project(server):
    job = Job(server.lead(), tasks=1)
    deputy = job.hire()
    job.set(leads=[deputy.id])
    client = LabelStudio(base_url=server.url, api_key=deputy.fetch("POST", "/api/token/")["token"])

    task = client.tasks.create(project=job.id, data={"text": "A dog"})
    client.annotations.create(task.id, result=choice("dog"))
    assert len(list(client.tasks.list(project=job.id))) == 2
    assert job.labels()[task.id]["label"] == "dog"
