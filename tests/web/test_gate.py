"""What an annotator can and cannot reach in a controlled project."""

import json
from pathlib import Path

import pytest
from data_import.models import FileUpload
from django.conf import settings
from webhooks.models import Webhook

from crowdqc_plugin.simulation.member import Member
from team import choice, config


@pytest.fixture(params=["browser", "personal token", "legacy token"])
def signed_in(request, lead, transport):
    """Gives a member's client for one way of signing in."""

    def client(member):
        if request.param == "browser":
            return member
        if request.param == "legacy token":
            lead.fetch(
                "POST",
                "/api/jwt/settings",
                {"api_tokens_enabled": True, "legacy_api_tokens_enabled": True},
            )
            header = f"Token {member.fetch('GET', '/api/current-user/token')['token']}"
        else:
            refresh = member.fetch("POST", "/api/token/")["token"]
            access = member.fetch("POST", "/api/token/refresh/", {"refresh": refresh})["access"]
            header = f"Bearer {access}"
        script = Member("http://localhost", transport)
        script.headers["Authorization"], script.id = header, member.id
        return script

    return client


def test_an_annotator_labels_their_own_stream_and_nothing_else(start, signed_in):
    job = start(tasks=3, policy="fixed", overlap=2, max_answers=2)
    colleague, person = job.hire(), signed_in(job.hire())
    theirs = {
        task: job.answer(colleague, task, "dog") for task in (job.take(colleague) for _ in range(3))
    }
    task = job.take(person)
    draft = colleague.fetch("POST", f"/api/tasks/{task}/drafts", {"result": choice("dog")})["id"]
    own = job.answer(person, task, "cat")
    unhanded = next(other for other in job.tasks if other != task)
    elsewhere = start(tasks=1, mode="off")
    outside = elsewhere.answer(person, elsewhere.tasks[0], "cat")

    for path in (
        f"tasks/{task}/",
        f"tasks/{task}/annotations/",
        f"tasks/{task}/drafts",
        f"tasks/?project={job.id}&fields=all",
    ):
        assert '"dog"' not in json.dumps(person.fetch("GET", f"/api/{path}"))
    refused = [
        ("GET", f"tasks/{unhanded}/", None),
        ("POST", f"tasks/{unhanded}/annotations/", {"result": choice("cat")}),
        ("POST", f"tasks/{unhanded}/drafts", {"result": choice("cat")}),
        ("GET", f"annotations/{theirs[task]}/", None),
        ("PATCH", f"annotations/{theirs[task]}/", {"result": choice("cat")}),
        ("GET", f"drafts/{draft}/", None),
        ("POST", f"tasks/{task}/annotations/{theirs[task]}/drafts", {"result": []}),
        (
            "POST",
            f"tasks/{task}/annotations/",
            {"result": choice("cat"), "completed_by": colleague.id},
        ),
        ("POST", f"tasks/{task}/annotations/", {"result": choice("cat"), "ground_truth": True}),
        ("PATCH", f"annotations/{own}/", {"task": unhanded}),
        ("PATCH", f"annotations/{own}/", {"project": elsewhere.id}),
        ("PATCH", f"annotations/{outside}/", {"task": task}),
        ("PATCH", f"tasks/{elsewhere.tasks[0]}/", {"project": job.id}),
        ("DELETE", f"annotations/{own}/", None),
        ("POST", f"annotations/{own}/convert-to-draft", None),
        ("POST", f"dm/actions/?id=delete_tasks&project={job.id}", {}),
        ("GET", f"predictions/?project={elsewhere.id}&project=", None),
        ("GET", "webhooks/", None),
        ("POST", "labels/bulk", {"old_label": ["dog"], "new_label": ["cat"]}),
        ("GET", "invite", None),
        ("POST", "users/", {"email": "second-account@example.com", "username": "second"}),
        ("PATCH", f"users/{job.lead.id}/", {"first_name": "Changed"}),
        ("POST", "jwt/settings", {"api_tokens_enabled": False}),
        ("PATCH", f"crowdqc/projects/{job.id}/", {"leads": [person.id]}),
    ]
    for method, path, body in refused:
        assert person.request(method, f"/api/{path}", json=body).status_code == 403, (method, path)


def test_a_pause_holds_however_the_person_signs_in(start, signed_in):
    job = start()
    person = signed_in(job.hire())
    task = job.take(person)
    job.post(f"annotators/{person.id}/pause/")
    assert person.ask(job.id).status_code == person.submit(task, choice("cat")).status_code == 403


def test_nothing_in_a_reply_sets_gold_apart(start):
    job = start(tasks=0)
    job.add_tasks(20)
    job.gold = job.add_tasks(
        10,
        meta={"checked": True},
        annotations=[{"result": choice("cat")}],
        predictions=[{"result": choice("cat")}],
    )
    job.post("gold/adopt/", {"source": "ground_truth"})
    job.settle()
    person, seen = job.hire(), {}

    def counters():
        paths = (f"/api/projects/{job.id}/", f"/api/dm/project/?project={job.id}")
        rows = [
            *(person.fetch("GET", path) for path in paths),
            person.fetch("GET", "/api/projects/")["results"][0],
        ]
        return [value for row in rows for value in row.values() if type(value) is int]

    while len(seen) < 2:
        before, offered = counters(), person.ask(job.id).json()
        submitted = person.submit(offered["id"], choice("cat")).json()
        moved = [now - was for now, was in zip(counters(), before, strict=True)]
        own = dict.fromkeys(("id", "task", "data", "created_at", "updated_at"))
        seen[offered["id"] in job.gold] = (offered | own, submitted | own, moved)
    assert seen[True] == seen[False]


def test_a_filter_on_answers_does_not_steer_the_stream(start):
    job = start(tasks=2)
    person = job.hire()
    nothing = {
        "filter": "filter:tasks:annotations_results",
        "operator": "contains",
        "value": "zebra",
        "type": "String",
    }
    body = {
        "filters": {"conjunction": "and", "items": [nothing]},
        "selectedItems": {"all": False, "included": [job.tasks[1]]},
    }
    assert (
        person.fetch("POST", f"/api/dm/actions/?id=next_task&project={job.id}", body)["id"]
        == job.tasks[0]
    )


def test_an_uploaded_file_is_served_only_for_a_task_that_was_handed_out(start):
    form = config().replace('<Text name="text" value="$text"', '<Image name="text" value="$image"')
    job = start(tasks=0, form=form)
    for name in ("first.png", "second.png"):
        job.lead.post(
            f"/api/projects/{job.id}/import", files={name: (name, b"picture")}
        ).raise_for_status()
    person = job.hire()
    urls = [
        task["data"]["image"]
        for task in job.lead.fetch("GET", f"/api/tasks/?project={job.id}")["tasks"]
    ]

    assert person.ask(job.id).json()["data"]["image"] == urls[0]
    assert [person.get(url).status_code for url in urls] == [200, 403]


def test_a_local_file_is_served_only_for_a_task_that_was_handed_out(start):
    folder = Path(settings.LOCAL_FILES_DOCUMENT_ROOT, "pets")
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("a cat.txt", "a cat", "answers.json"):
        (folder / name).write_text("content")
    job = start(tasks=0)
    job.lead.fetch("POST", "/api/storages/localfiles/", {"project": job.id, "path": str(folder)})
    job.lead.import_tasks(job.id, [{"data": {"text": "/data/local-files/?d=pets/a%20cat.txt"}}])
    person = job.hire()
    job.take(person)
    codes = [
        person.get("/data/local-files/", params={"d": f"pets/{name}"}).status_code
        for name in ("a cat.txt", "a cat", "answers.json")
    ]
    assert codes == [200, 403, 403]


def test_every_page_of_the_project_leads_an_annotator_to_the_stream(start):
    job = start()
    person = job.hire()
    for page in ("", "data/", "settings/", "data/export"):
        assert (
            person.get(f"/projects/{job.id}/{page}").headers["location"]
            == f"/projects/{job.id}/data?labeling=1"
        )


def test_a_named_lead_keeps_all_of_label_studio_in_that_project(start, signed_in):
    job = start()
    deputy = job.hire()
    job.set(leads=[deputy.id])
    deputy = signed_in(deputy)
    assert deputy.fetch("GET", f"/api/tasks/?project={job.id}")["total"] == 10
    assert deputy.quality(job.id, "", "PATCH", {"budget": 7})["budget"] == 7
    assert deputy.get(f"/api/projects/{job.id}/export?exportType=JSON").status_code == 200


def test_writes_from_a_browser_need_the_csrf_token(start):
    job = start()
    forged = job.lead.patch(job.api, json={"mode": "off"}, headers={"X-CSRFToken": "x" * 32})
    assert (forged.status_code, job.get()["mode"]) == (403, "control")


def test_a_removed_member_gets_no_work(start):
    job = start()
    person = job.hire()
    organisation = job.lead.fetch("GET", "/api/current-user/whoami")["active_organization"]
    job.lead.fetch("DELETE", f"/api/organizations/{organisation}/memberships/{person.id}/")
    assert person.ask(job.id).status_code == 403


def test_the_lead_is_warned_of_a_webhook_from_before_control(start):
    job = start(gold=10, mode="off")
    Webhook.objects.create(project_id=job.id, organization_id=1, send_for_all_actions=False)
    assert "webhook" in job.set(mode="control")["warnings"][-1]


def test_naming_a_file_in_an_output_under_review_does_not_open_it(start):
    job = start(tasks=0)
    job.lead.post(f"/api/projects/{job.id}/import", files={"f": ("answers.txt", b"A cat")})
    url = f"/data/{FileUpload.objects.get().file.name}"
    job.lead.import_tasks(job.id, [{"data": {"text": "A cat", "review_output": url}}])
    person = job.hire()
    job.work(person, lambda _: "cat")
    assert (job.lead.get(url).status_code, person.get(url).status_code) == (200, 403)


def test_an_open_project_is_no_way_to_a_leads_token_or_files(start):
    person, open_id = start().hire(), start(mode="off").id
    for path in ("ml/", "storages/localfiles/", "storages/localfiles/files"):
        assert person.post(f"/api/{path}", json={"project": open_id}).status_code == 403
    for path in ("ml/", "storages/localfiles/"):
        assert person.get(f"/api/{path}?project={open_id}").status_code == 200
