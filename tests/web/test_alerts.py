"""Alerts by e-mail and webhook: off until asked for, sent once, and harmless when they fail."""

import threading

import pytest
from django.core import mail
from django.test import override_settings

from crowdqc_django.models import Lane, Project
from crowdqc_django.selectors import alerts as due
from crowdqc_django.services import alert_channels, alerts, jobs
from receiver import receiving
from servers import wait_until


@pytest.fixture
def hook():
    with receiving() as server, override_settings(SSRF_PROTECTION_ENABLED=False):
        yield server


@pytest.fixture
def outbox():
    mail.outbox = []
    with override_settings(EMAIL_BACKEND="django.core.mail.backends.locmem.EmailBackend"):
        yield mail.outbox


def choose(job, **settings):
    return job.lead.quality(job.id, "alerts/settings/", "PATCH", settings)


def send(job):
    """The topics that went out. It runs here, since a thread cannot see this transaction."""
    job.settle()
    if parcel := alerts.collect(job.id):
        alert_channels.deliver(parcel)
    return [alert.topic for alert in parcel.alerts] if parcel else []


def pause(job, member):
    job.post(f"annotators/{member.id}/pause/")


def test_alerts_are_off_at_first_and_then_come_once_on_each_channel(start, hook, outbox):
    job = start()
    earlier, later = job.hire(2)
    pause(job, earlier)
    assert send(job) == []
    choose(job, recipients=[job.lead.id], webhook_url=hook.url)
    assert alerts.collect(job.id) is None

    pause(job, later)
    later.quality(job.id, "appeal/", "POST", {"text": "<!channel> I was right"})
    Project.objects.filter(pk=job.id).update(title="Pets\r\nBcc: x@example.com")
    alert_channels.deliver(alerts.collect(job.id))
    assert send(job) == []
    (letter,), (body,) = outbox, hook.bodies
    assert letter.recipients() == [job.lead.email]
    assert letter.message()["Subject"] == "[crowdqc] Pets Bcc: x@example.com: 2 alerts"
    assert later.email in letter.body and earlier.email not in letter.body
    assert letter.content_subtype == "plain" and "<!channel> I was right" in letter.body
    assert [alert["topic"] for alert in body["alerts"]] == ["pause", "appeal"]
    assert "<" not in body["text"]
    assert job.rows("alerts/")[0]["outcome"] == {"email": "sent", "webhook": "sent"}


def test_a_spent_budget_and_low_gold_are_told_once_until_they_happen_again(start, hook):
    job = start(tasks=20, gold=2, budget=2)
    choose(job, webhook_url=hook.url)
    person = job.hire()
    job.work(person, most=1)
    held = job.take(person)
    assert send(job) == ["gold_low"]
    job.answer(person, held, job.truth[held])
    assert (send(job), send(job)) == (["budget"], [])
    job.set(budget=3)
    job.work(person)
    assert (send(job), send(job)) == (["budget"], [])


def test_quarantined_gold_is_told_and_topics_that_are_off_are_not(start, hook):
    job = start(tasks=0, gold=2, exam_size=2, exam_pass=1, exam_attempts=1)
    choose(job, webhook_url=hook.url, topics=["quarantine"])
    bad = job.gold[0]
    job.make_gold({bad: job.wrong(bad)})
    for person in job.hire(8):
        job.work(person, most=2)
    pause(job, person)
    assert send(job) == ["quarantine"]
    assert f"task {bad} " in hook.bodies[0]["text"]


def test_only_leads_get_mail_and_the_address_must_be_a_web_one(start, outbox):
    job = start()
    member = job.hire()
    for wrong in ({"recipients": [member.id]}, {"webhook_url": "not a url"}, {"topics": ["x"]}):
        assert job.lead.patch(f"{job.api}alerts/settings/", json=wrong).status_code == 400
    job.set(leads=[member.id])
    choose(job, recipients=[member.id, job.lead.id])
    job.set(leads=[])
    job.post("alerts/test/")
    assert send(job) == ["test"]
    assert outbox[0].to == [job.lead.email]


def test_a_failed_delivery_is_recorded_without_the_address_and_not_repeated(
    start, hook, monkeypatch
):
    job = start()
    choose(job, webhook_url=hook.url, recipients=[job.lead.id])

    def outcome():
        job.post("alerts/test/")
        assert (send(job), send(job)) == (["test"], [])
        return job.rows("alerts/")[0]["outcome"]

    with override_settings(SSRF_PROTECTION_ENABLED=True):
        assert outcome() == {
            "email": "The server has no mail settings.",
            "webhook": "Label Studio refuses local and private addresses.",
        }
    assert hook.bodies == []
    hook.status = 307
    assert (outcome()["webhook"], len(hook.bodies)) == ("The receiver answered 307.", 1)
    hook.may_answer.clear()
    monkeypatch.setattr(alert_channels, "TIMEOUT", 0.05)
    assert outcome()["webhook"] == "Failed: ReadTimeout."
    assert "secret-path" not in str(job.rows("history/"))


def test_a_refit_neither_waits_for_an_alert_nor_fails_with_one(start, monkeypatch):
    job = start()
    choose(job, recipients=[job.lead.id])
    release, delivered = threading.Event(), []
    monkeypatch.setattr(alerts, "deliver", lambda parcel: delivered.append(release.wait(30)))
    pause(job, job.hire())
    jobs.work(job.id, Lane.Name.QUICK)
    assert (job.get()["pending"], delivered) == (0, [])
    release.set()
    assert wait_until(lambda: delivered) == [True]

    monkeypatch.setattr(due, "news", None)
    pause(job, job.hire())
    jobs.work(job.id, Lane.Name.QUICK)
    assert job.get()["pending"] == 0
