"""The Export, Pay and Alerts pages: their queries, their forms, and what they say."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crowdqc_django.models import Project
from crowdqc_django.models.records import Alert
from crowdqc_django.models.workspace import SpotCheck


@pytest.fixture
def job(start):
    job = start(tasks=12, price="1")
    job.pages = f"/projects/{job.id}/quality/"
    return job


def test_more_people_snapshots_periods_and_alerts_take_no_more_queries(job):
    def grow_and_count(rounds):
        for _ in range(rounds):
            person = job.hire()
            job.work(person, most=2)
            job.post("pay/periods/")
            snapshot = job.post("snapshots/", {"name": person.email})["id"]
            Alert.objects.create(project_id=job.id, topic="pause", text="Paused")
        for person in job.hire(rounds):
            job.work(person, most=1)
            job.post("pay/corrections/", {"user": person.id, "amount": 1, "note": "Bonus"})
        paths = [job.pages + p for p in ("export/", f"export/{snapshot}/", "pay/", "alerts/")]
        paths += [f"/admin/crowdqc/{name}/" for name in ("annotator", "label", "task", "event")]
        job.lead.get(paths[1])
        job.settle()
        counts = []
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                assert job.lead.get(path).status_code == 200
            counts.append(sum("crowdqc_" in query["sql"] for query in queries))
        return counts

    assert grow_and_count(1) == grow_and_count(3)


def test_the_export_shows_the_audits_accuracy_and_a_snapshot_keeps_it(job):
    assert "Not audited" in job.lead.get(f"{job.pages}export/").text
    project = Project.objects.get(pk=job.id)
    for at, task in enumerate(project.tasks.all()[:10]):
        SpotCheck.objects.create(project=project, task=task, right=at > 0)
    page = job.lead.get(f"{job.pages}export/").text
    assert all(text in page for text in (">90%<", "55% to", "9 of 10 random labels"))
    job.post("snapshots/", {"name": "Audited"})
    SpotCheck.objects.all().delete()
    assert job.get("export/")["accuracy"] is None
    assert job.rows("snapshots/")[0]["accuracy"]["accuracy"] == 0.9


def test_a_form_with_a_mistake_names_it_and_one_without_a_token_is_refused(job):
    for path, form, cause in [
        ("export/", {"name": " "}, "Name: "),
        ("export/7/delete/", {}, "no snapshot 7"),
        ("pay/close/", {"through": "soon"}, "Through: "),
        ("pay/correct/", {"user": job.lead.id, "amount": "1,5", "note": "x"}, "Amount: "),
        ("alerts/", {"webhook_url": "example", "topics": "pause"}, "Webhook url: "),
        ("alerts/", {"webhook_url": "", "topics": "weather"}, "Topics: "),
        ("alerts/", {"webhook_url": "", "test": "1"}, "Alerts are off"),
    ]:
        address, form["back"] = job.pages + path, f"{job.pages}export/"
        assert cause in job.lead.post(address, data=form, follow_redirects=True).text, path
        assert job.lead.post(address, data=form, headers={"X-CSRFToken": ""}).status_code == 403
    for path, cause in [("pay/?period=9", "no pay period 9"), ("pay/?user=x", "User: ")]:
        assert cause in job.lead.get(job.pages + path).text
