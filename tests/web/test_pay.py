"""Pay statements: from the ledger, frozen once closed, and proof against deletions."""

import csv
import io
from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.auth import get_user_model
from django.utils import timezone

from crowdqc_django.models import Assignment, Project


@pytest.fixture
def job(start):
    job = start(tasks=30, gold=10, price="0.125", currency="EUR")
    job.ann, job.bob = job.hire(2)
    job.done = job.work(job.ann, most=8)
    job.work(job.bob, most=2)
    return job


def totals(job, query=""):
    return {s["user"]: Decimal(s["total"]) for s in job.get(f"pay/{query}")["statements"]}


def test_every_answer_is_paid_once_at_its_price_gold_included(job):
    job.answer(job.ann, job.take(job.ann), None)
    job.set(price="1")
    job.work(job.bob, most=1)
    job.take(job.bob)
    assert totals(job) == {job.ann.id: 1, job.bob.id: Decimal("1.25")}
    assert job.get("pay/")["total"] == job.get()["spent_money"]
    (statement,) = job.get(f"pay/?user={job.ann.id}")["statements"]
    gold = len(set(job.done) & set(job.gold))
    assert gold > 0
    assert {x["item"]: x["labels"] for x in statement["lines"]} == {"work": 8 - gold, "test": gold}


def test_a_closed_period_is_frozen_and_a_correction_is_a_line_of_the_next(job):
    assert job.post("pay/periods/")["total"] == "1.2500"
    frozen = job.lead.get(f"{job.api}pay/csv/?period=1").text
    job.set(price="2", currency="USD")
    job.work(job.bob, most=1)
    fix = {"user": job.ann.id, "amount": "-0.5", "note": "=2+2 was paid twice", "corrects": 1}
    job.post("pay/corrections/", fix)
    assert totals(job) == {job.ann.id: Decimal("-0.5"), job.bob.id: 2}

    job.post("pay/periods/")
    assert totals(job) == {}
    assert job.lead.get(f"{job.api}pay/csv/?period=1").text == frozen
    sheet = job.lead.get(f"{job.api}pay/csv/?period=2&user={job.ann.id}").text
    (row,) = csv.DictReader(io.StringIO(sheet))
    assert (row["item"], row["amount"], row["corrects"]) == ("correction", "-0.5000", "1")
    assert row["note"] == "'=2+2 was paid twice"
    assert [(p["number"], p["currency"]) for p in job.rows("pay/periods/")] == [
        (2, "USD"),
        (1, "EUR"),
    ]


def test_a_period_can_end_on_an_earlier_day(job):
    then = timezone.now() - timedelta(days=2)
    Assignment.objects.filter(annotator__user_id=job.bob.id).update(paid_at=then)
    job.post("pay/periods/", {"through": str(then.date())})
    assert totals(job, "?period=1") == {job.bob.id: Decimal("0.25")}
    assert totals(job) == {job.ann.id: 1}


def test_pay_survives_deleted_annotations_tasks_and_users(job):
    before = job.get("pay/")
    everything = {"selectedItems": {"all": True, "excluded": []}}
    for action in ("delete_tasks_annotations", "delete_tasks"):
        job.lead.fetch("POST", f"/api/dm/actions?id={action}&project={job.id}", everything)
        job.settle()
        assert job.get("pay/") == before
    get_user_model().objects.filter(pk=job.ann.id).delete()
    job.settle()
    assert job.get("pay/") == before
    job.post("pay/corrections/", {"user": job.ann.id, "amount": 1, "note": "Owed"})
    assert totals(job)[job.ann.id] == 2


def test_a_large_project_adds_new_work_to_a_workers_subtotal(job, monkeypatch):
    monkeypatch.setattr(Project, "large", True)
    before = totals(job)
    job.settle()
    assert (
        Project.objects.get(pk=job.id).reports.filter(builder__endswith="checkpoint").get().result
    )
    job.work(job.bob, most=2)
    assert totals(job) == before | {job.bob.id: Decimal("0.5")}


def test_mistakes_are_refused_and_change_nothing(job):
    job.post("pay/periods/")
    today, fix = timezone.now().date(), {"user": job.ann.id, "amount": 1, "note": "Why"}
    for path, body, cause in [
        ("periods/", {}, "Nobody has earned"),
        ("periods/", {"through": str(today + timedelta(days=2))}, "has not come"),
        ("periods/", {"through": str(today - timedelta(days=2))}, "already runs"),
        ("corrections/", fix | {"amount": 0}, "amount"),
        ("corrections/", fix | {"amount": "NaN"}, "amount"),
        ("corrections/", fix | {"note": ""}, "note"),
        ("corrections/", fix | {"corrects": 2}, "no closed period 2"),
        ("corrections/", fix | {"user": 999_999}, "not a member"),
    ]:
        assert cause in job.lead.post(f"{job.api}pay/{path}", json=body).json()["detail"]
    assert (totals(job), len(job.rows("pay/periods/"))) == ({}, 1)
    assert job.lead.get(f"{job.api}pay/?period=7").status_code == 404
