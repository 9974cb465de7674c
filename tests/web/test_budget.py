"""The cap, reservations and the queue."""

from datetime import timedelta

import pytest
from django.utils import timezone

from crowdqc_django.models import Annotator, Assignment
from team import choice


def expire():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def totals(job):
    return job.get()["spent"], job.get()["reserved"]


def test_the_stream_stops_at_the_budget_with_gold_included(start):
    job = start(tasks=10, gold=10, budget=15)
    a, b = job.hire(2)
    assert len(job.work(a) + job.work(b)) == 15
    assert (totals(job), job.refusal(b)) == ((15, 0), "BUDGET")


def test_a_budget_in_money_follows_a_change_of_price(start):
    job = start(budget_money="1.00", price="0.30")
    person = job.hire()
    assert len(job.work(person, most=2)) == 2
    job.set(price="0.15")
    assert len(job.work(person)) == 2
    assert float(job.get()["spent_money"]) == 0.9


def test_an_abandoned_task_reads_as_reserved_and_is_then_refunded(start):
    job = start(tasks=1, budget=5)
    gone, other = job.hire(2)
    task = job.take(gone)
    assert job.refusal(other) == "RESERVED"
    expire()
    assert totals(job) == (0, 0)
    assert job.take(other) == task


def test_a_late_answer_is_charged_if_budget_remains_and_otherwise_kept_as_a_draft(start):
    job = start(budget=2)
    late, later, prompt = job.hire(3)
    first, second = job.take(late), job.take(later)
    expire()
    job.work(prompt, most=1)
    job.answer(late, first, "cat")

    refused = later.submit(second, choice("dog"))
    assert (refused.status_code, totals(job)) == (403, (2, 0))
    assert "kept as a draft" in refused.json()["detail"]
    assert [draft["result"] for draft in later.fetch("GET", f"/api/tasks/{second}/drafts")] == [
        choice("dog")
    ]


def test_split_tasks_get_the_last_labels_and_the_rest_are_unfunded(start):
    job = start(tasks=3, mode="observe")
    a, b, *new = job.hire(5)
    for task in job.tasks:
        job.answer(a, task, "cat")
        job.answer(b, task, "dog")
    job.set(mode="control", budget=2)
    job.settle()

    handed = [job.take(person) for person in new]
    assert handed[2] is None
    assert [row["task"] for row in job.rows("tasks/?show=unfunded")] == list(
        set(job.tasks) - set(handed)
    )


def test_an_ambiguous_task_reaches_its_cap_and_goes_to_the_lead(start):
    job = start(tasks=1, max_answers=5)
    done = [
        job.work(person, lambda _, n=n: ("cat", "dog")[n % 2])
        for n, person in enumerate(job.hire(7))
    ]
    assert [len(tasks) for tasks in done] == [1, 1, 1, 1, 1, 0, 0]
    job.settle()
    assert [row["attention"] for row in job.rows("tasks/?show=attention")] == ["capped"]


def test_blank_answers_cannot_drain_the_budget(start):
    job = start(tasks=1, max_answers=2)
    for person in job.hire(4):
        job.settle()
        if task := job.take(person):
            person.submit(task, [])
    assert totals(job) == (2, 0)


def test_the_plan_outlives_label_studios_overlap_and_takes_in_new_tasks(start):
    job = start(tasks=2, policy="fixed", overlap=2)
    a, b, c = job.hire(3)
    job.work(a)
    job.lead.fetch("PATCH", f"/api/projects/{job.id}/", {"maximum_annotations": 5})
    imported = job.add_tasks(1)
    added = job.lead.fetch("POST", "/api/tasks/", {"project": job.id, "data": {"text": "A cat"}})[
        "id"
    ]
    job.truth[added] = "cat"

    assert sorted(job.work(b)) == [*job.tasks, *imported, added]
    assert sorted(job.work(c)) == [*imported, added]


@pytest.mark.parametrize(
    ("setting", "reason"), [("limit_per_person", "LIMIT"), ("daily_limit", "DAILY_LIMIT")]
)
def test_a_person_stops_at_their_limit(start, setting, reason):
    job = start(**{setting: 3})
    person = job.hire()
    assert (len(job.work(person)), job.refusal(person)) == (3, reason)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"budget": 0}, "below the 1 labels"),
        ({"budget": -1}, "budget"),
        ({"budget": "many"}, "budget"),
        ({"budget": 10**30}, "budget"),
        ({"mode": "on"}, "mode"),
        ({"budgett": 5}, "budgett: There is no such field"),
        ({"target_confidence": 95}, "target_confidence must be between"),
        ({"target_confidence": "NaN"}, "target_confidence"),
        ({"budget_money": 5}, "needs a price"),
        ({"questions": {"pet": {"method": "magic"}}}, "no method 'magic'"),
        ({"questions": {"pet": {"kind": "boxes"}}}, "cannot be boxes"),
        ({"questions": {"pets": {}}}, "no question named 'pets'"),
        ({"questions": {"pet": {"tolerance": "wide"}}}, "not a valid tolerance"),
        ({"questions": ["pet"]}, "questions"),
        ({"mistake_costs": {"cat": {"bird": 2}}}, "'bird' is not a class"),
        ({"leads": [999999]}, "not a member"),
    ],
)
def test_a_bad_setting_names_its_cause_and_changes_nothing(start, change, cause):
    job = start(tasks=1)
    job.take(job.hire())
    before = job.get()
    response = job.lead.patch(job.api, json={"selective": True} | change)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert job.get() == before


def test_a_person_can_be_limited_to_some_tasks(start):
    job = start(tasks=20, gold=10)
    person, allowed = job.hire(), job.gold[:2] + job.tasks[5:]
    job.lead.quality(job.id, f"annotators/{person.id}/", "PATCH", {"among": allowed})
    assert sorted(job.work(person)) == allowed


def test_selective_never_starves_someone_who_is_alone(start):
    job = start(tasks=12, selective=True, mode="observe")
    *good, weak = job.hire(4)
    for task in job.tasks:
        for person in good:
            job.answer(person, task, job.truth[task])
        job.answer(weak, task, job.wrong(task))
    fresh = job.add_tasks(10)
    job.set(mode="control")
    job.settle()
    Annotator.objects.update(last_active=timezone.now() - timedelta(hours=1))
    assert job.work(weak) == fresh
