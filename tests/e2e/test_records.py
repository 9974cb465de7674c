"""Export, pay, alerts, the Data Manager and the admin, as a lead meets them in Chromium."""

import csv
import re

import pytest
from playwright.sync_api import expect

from servers import LEAD
from team import Job

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def job(server):
    job = Job(server.lead(), tasks=12, gold=6, price="0.125", currency="EUR")
    job.people = job.hire(3)
    for person in job.people:
        job.work(person, most=8)
    job.settle()
    return job


def downloaded(page, name, role="button"):
    with page.expect_download() as waiting:
        page.get_by_role(role, name=name).click()
    with waiting.value.path().open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_lead_exports_freezes_and_sees_what_changed(job, open_as, screenshot):
    page = open_as(LEAD)
    page.goto(f"/projects/{job.id}/quality/export/")
    page.select_option("#labels-id", "text")
    rows = downloaded(page, "Download labels")
    assert {int(row["task"]): row["data.text"] for row in rows} == {
        task: f"A {name}" for task, name in job.truth.items()
    }
    page.get_by_label("Pseudonyms").check()
    assert all(v["worker"].startswith("annotator-") for v in downloaded(page, "Download votes"))

    page.get_by_label("Name of the snapshot").fill(MARKUP)
    page.get_by_role("button", name="Freeze the labels").click()
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    screenshot(page, "export")
    labelled = next(int(r["task"]) for r in rows if r["label"] and r["status"] != "gold")
    job.post(f"tasks/{labelled}/", {"action": "ambiguous"})
    job.settle()
    page.get_by_role("link", name="What changed").click()
    expect(page.get_by_role("row", name=re.compile(f"^{labelled} pet Removed"))).to_be_visible()
    screenshot(page, "export-diff")
    assert str(labelled) in [row["task"] for row in downloaded(page, "Download all", "link")]
    assert page.errors == []


def test_a_lead_closes_a_period_and_corrects_it(job, open_as, screenshot):
    page = open_as(LEAD)
    page.goto(f"/projects/{job.id}/quality/pay/")
    expect(page.get_by_role("row", name="3 people")).to_contain_text("3.00 EUR")
    screenshot(page, "pay")
    page.get_by_role("button", name="Close period 1").click()
    expect(page.get_by_text("Period 1 is closed")).to_be_visible()
    assert sum(float(row["amount"]) for row in downloaded(page, "Download CSV", "link")) == 3

    page.get_by_label("Person").select_option(label=job.people[0].email)
    page.get_by_label("Amount").fill("-0.25")
    page.get_by_label("Reason").fill(MARKUP)
    page.get_by_role("button", name="Add the correction").click()
    expect(page.get_by_role("row", name="Correction to period 1")).to_contain_text(MARKUP)
    assert page.errors == []


def test_a_worker_sends_a_test_alert_and_the_page_says_how_it_went(job, open_as, screenshot):
    page = open_as(LEAD)
    page.goto(f"/projects/{job.id}/quality/alerts/")
    page.get_by_label(LEAD).check()
    page.get_by_role("button", name="Save and send a test").click()
    expect(page.get_by_role("row", name="This is a test")).to_contain_text("no mail settings")
    screenshot(page, "alerts")
    assert page.errors == []


def test_the_pages_follow_the_dark_theme(job, open_as, screenshot):
    page = open_as(LEAD, "Dark")
    for name in ("export", "pay", "alerts"):
        page.goto(f"/projects/{job.id}/quality/{name}/")
        expect(page.locator("#cq-page")).to_have_css("color-scheme", "dark")
        screenshot(page, f"{name}-dark")
    assert page.errors == []


def test_a_lead_marks_gold_in_the_grid_and_an_annotator_sees_no_trace(server, open_as, screenshot):
    job = Job(server.lead(), tasks=4, mode="observe")
    people = job.hire(3)
    for person in people:
        for task in job.tasks[:3]:
            job.answer(person, task, job.truth[task])
    job.settle()
    page = open_as(LEAD)
    page.goto(f"/projects/{job.id}/data")
    expect(page.get_by_text("Label status", exact=True)).to_be_visible()
    page.get_by_label(f"Select Task {job.tasks[0]}", exact=True).click(force=True)
    page.get_by_text("1 Task", exact=True).click()
    page.get_by_text("Mark as Gold").click()
    expect(page.get_by_text("Take the right answer from")).to_be_visible()
    screenshot(page, "data-manager-action")
    with page.expect_response(re.compile("id=crowdqc_mark_gold")):
        page.get_by_text("OK", exact=True).click()
    assert [row["task"] for row in job.rows("gold/")] == job.tasks[:1]
    job.settle()
    page.reload()
    expect(page.get_by_text("gold", exact=True)).to_be_visible()
    screenshot(page, "data-manager")
    assert page.errors == []

    page.get_by_label(f"Select Task {job.tasks[3]}", exact=True).click(force=True)
    page.get_by_text("1 Task", exact=True).click()
    page.get_by_text("Accept Consensus").click()
    page.get_by_text("OK", exact=True).click()
    expect(page.get_by_text(f"Task {job.tasks[3]} has no consensus").first).to_be_visible()
    screenshot(page, "data-manager-refusal")

    line = {"filter": "filter:tasks:crowdqc_gold", "operator": "equal", "type": "Boolean"}
    data = {
        "title": "Mine",
        "filters": {"conjunction": "and", "items": [line | {"value": True}]},
        "ordering": ["-tasks:crowdqc_confidence"],
        "hiddenColumns": {"explore": [], "labeling": ["tasks:crowdqc_status"]},
    }
    tab = job.lead.fetch("POST", "/api/dm/views/", {"project": job.id, "data": data})["id"]
    page.goto(f"/projects/{job.id}/data?tab={tab}")
    expect(page.get_by_label(re.compile(r"Select Task \d"))).to_have_count(1)
    theirs = open_as(people[0].email)
    theirs.goto(f"/projects/{job.id}/data?tab={tab}")
    expect(theirs.get_by_label(re.compile(r"Select Task \d"))).to_have_count(4)
    expect(theirs.get_by_text("Consensus")).to_have_count(0)
    assert theirs.errors == []


def test_the_admin_is_styled_and_a_lead_who_is_not_staff_pauses_there(job, open_as, screenshot):
    manager, person = job.hire(), job.people[0]
    job.set(leads=[manager.id])
    page = open_as(manager.email)
    page.goto("/admin/")
    expect(page.locator("#header")).to_have_css("background-color", "rgb(65, 118, 144)")
    page.get_by_role("link", name="Annotators").click()
    page.get_by_role("row", name=person.email).get_by_role("checkbox").check()
    page.get_by_label("Action:").select_option(label="Pause")
    page.get_by_label("Note:").fill("On leave")
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_role("row", name=person.email)).to_contain_text("Paused by a lead")
    screenshot(page, "admin-people")
    page.goto("/admin/crowdqc/label/")
    screenshot(page, "admin-labels")

    page.goto(f"/admin/crowdqc/project/{job.id}/change/")
    screenshot(page, "admin-project")
    page.get_by_label("Budget:", exact=True).fill("500")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()
    assert job.get()["budget"] == 500
    assert page.errors == []
