"""Work that goes on while workers are down, and changes that no request announces."""

from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone
from tasks.models import Annotation
from tasks.models import Task as HostTask

from crowdqc_django.models import Answer, Lane, Project
from crowdqc_django.services import jobs, projects, reconcile, refit
from results import assert_same, published
from team import CLASSES, choice


def assert_equals_a_rebuild(job):
    found = published(job)
    projects.rebuild(job.id)
    assert_same(found, published(job))


def sweep(job):
    Project.objects.filter(pk=job.id).update(sweep_at=timezone.now())
    jobs.catch_up(Project.objects.get(pk=job.id))


def fill(job, people, tasks):
    """Every person answers every task, straight into Label Studio's table."""
    Annotation.objects.bulk_create(
        Annotation(
            project_id=job.id,
            task_id=task,
            completed_by_id=person.id,
            result=choice(job.truth[task]),
        )
        for task in tasks
        for person in people
    )


def test_labelling_goes_on_without_workers_and_repeated_messages_do_no_harm(start):
    job = start(tasks=30, gold=5, budget=100)
    a, b = job.hire(2)
    given = [
        (p, job.answer(p, task, job.truth[task])) for p in (a, b) * 10 for task in [job.take(p)]
    ]
    for person, annotation in given[:3]:
        person.fetch("PATCH", f"/api/annotations/{annotation}/", {"result": choice("dog")})
    for _, annotation in given[3:5]:
        job.lead.fetch("DELETE", f"/api/annotations/{annotation}/")
    assert job.get()["pending"] > 0

    messages = list(jobs.claim_due())
    for message in messages * 2:
        jobs.run(*message)
    assert (job.get()["pending"], job.get()["spent"]) == (0, 20)
    assert sum(label["votes"] for label in job.labels().values()) == 18
    assert_equals_a_rebuild(job)


def test_a_lost_message_is_sent_again_and_a_dead_workers_lane_is_taken_over(start):
    job = start()
    ((lane, ticket),) = jobs.claim_due()
    assert list(jobs.claim_due()) == []
    overdue = {"free_at": timezone.now() - timedelta(seconds=1)}
    Lane.objects.update(**overdue)
    assert list(jobs.claim_due()) == [(lane, ticket)]

    Lane.objects.filter(pk=lane).update(running=True, **overdue)
    ((_, successor),) = jobs.claim_due()
    jobs.run(lane, ticket)
    assert job.get()["pending"] > 0
    jobs.run(lane, successor)
    assert job.get()["pending"] == 0


def test_an_older_fit_never_overwrites_a_newer_one(start, monkeypatch):
    job = start(tasks=1, mode="observe")
    (task,), person = job.tasks, job.hire()
    job.settle()
    annotation = job.answer(person, task, "cat")
    fit_project = refit.fit_project

    def overtaken(project, snapshot):
        monkeypatch.undo()
        person.fetch("PATCH", f"/api/annotations/{annotation}/", {"result": choice("dog")})
        job.settle()
        return fit_project(project, snapshot)

    monkeypatch.setattr(refit, "fit_project", overtaken)
    refit.refit_all(job.id)
    assert (job.get()["pending"], job.rows("labels/")[0]["label"]) == (0, "dog")


def test_a_backfill_that_is_killed_halfway_resumes_and_adds_up(start, monkeypatch):
    job = start(tasks=0, mode="off")
    made = HostTask.objects.bulk_create(
        HostTask(project_id=job.id, data={"text": "A pet"}) for _ in range(4000)
    )
    job.truth = {task.pk: CLASSES[task.pk % 2] for task in made}
    fill(job, job.hire(10), job.truth)
    job.set(mode="observe")
    sync_tasks, calls = reconcile.sync_tasks, Counter()

    def dying(project, tasks):
        sync_tasks(project, tasks)
        calls["batches"] += 1
        if calls["batches"] == 10:
            raise SystemExit

    monkeypatch.setattr(reconcile, "sync_tasks", dying)
    with pytest.raises(SystemExit):
        job.settle()
    assert 0 < Answer.objects.count() < 40_000
    assert 0 < job.get()["tasks_to_read"] < 4000

    job.settle()
    assert job.get()["tasks_to_read"] == 0
    assert (
        Answer.objects.count() == sum(row["answers"] for row in job.rows("annotators/")) == 40_000
    )


def test_a_large_project_shows_an_answer_without_a_full_fit(start, monkeypatch):
    monkeypatch.setenv("CROWDQC_LARGE_PROJECT", "10")
    monkeypatch.setattr(refit, "WINDOW_TASKS", 5)
    job = start(tasks=20)
    *old, person = job.hire(3)
    fill(job, old, job.tasks[:15])
    sweep(job)
    job.settle()
    task = job.work(person, most=1)[0]
    before = job.rows(f"labels/?task={task}")[0]["votes"]

    jobs.work(job.id, Lane.Name.QUICK)
    assert (job.get()["pending"], job.rows(f"labels/?task={task}")[0]["votes"]) == (0, before + 1)
    assert_equals_a_rebuild(job)


def test_deleting_annotations_in_bulk_withdraws_labels_and_keeps_pay_and_gold_history(start):
    job = start(tasks=10, gold=10)
    person = job.hire()
    done = job.work(person)
    record = job.person(person)
    everything = {"selectedItems": {"all": True, "excluded": []}}
    job.lead.fetch(
        "POST", f"/api/dm/actions/?id=delete_tasks_annotations&project={job.id}", everything
    )

    assert {job.labels()[task]["status"] for task in job.tasks} == {"unlabelled"}
    after = job.person(person)
    assert (after["answers"], after["paid"], after["gold_seen"]) == (
        0,
        len(done),
        record["gold_seen"],
    )
    assert_equals_a_rebuild(job)


@pytest.mark.parametrize("mode", ["observe", "off"])
def test_deleted_users_answers_still_vote_and_do_not_merge(start, mode):
    job = start(tasks=450, mode=mode)
    people = job.hire(2)
    fill(job, people, job.tasks)
    sweep(job)
    for person in people:
        job.lead.fetch("DELETE", f"/api/users/{person.id}/")
    job.set(mode="observe")
    sweep(job)

    assert {
        (row["label"] == job.truth[task], row["votes"]) for task, row in job.labels().items()
    } == {(True, 2)}
    assert [row["answers"] for row in job.rows("annotators/")] == (
        [450, 450] if mode == "observe" else []
    )


def test_deleting_another_project_loses_no_answer_and_leaves_nothing_behind(start):
    job, doomed = start(), start(gold=2)
    person = job.hire()
    doomed.work(person, most=3)
    job.work(person, most=2)
    job.lead.fetch("DELETE", f"/api/projects/{doomed.id}/")
    job.work(person, most=2)
    for message in list(jobs.claim_due()):
        jobs.run(*message)

    assert job.person(person)["answers"] == 4
    assert list(Project.objects.values_list("pk", flat=True)) == [job.id]
    assert Answer.objects.count() == 4


def test_a_new_task_with_a_deleted_tasks_id_inherits_nothing(start):
    job = start(tasks=0, gold=1, mode="observe")
    (old,) = job.gold
    job.answer(job.hire(), old, "cat")
    HostTask.objects.filter(pk=old).delete()
    HostTask.objects.create(pk=old, project_id=job.id, data={"text": "A new pet"})
    sweep(job)
    assert [(row["task"], row["status"]) for row in job.labels().values()] == [(old, "unlabelled")]
    assert job.rows("gold/") == []


def test_a_deleted_task_is_not_handed_out_and_its_reservation_is_refunded(start):
    job = start(tasks=3)
    person = job.hire()
    HostTask.objects.filter(pk__in=[job.take(person), job.tasks[1]]).delete()
    assert (job.take(person), job.get()["reserved"]) == (job.tasks[2], 1)


def test_an_answer_that_was_saved_just_before_a_crash_is_paid_for_once(start):
    job = start(tasks=2)
    person = job.hire()
    fill(job, [person], [job.take(person)])
    assert job.take(person) == job.tasks[1]
    sweep(job)
    assert (job.get()["spent"], job.get()["reserved"]) == (1, 1)
