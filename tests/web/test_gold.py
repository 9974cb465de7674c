"""Making and repairing gold."""

import pytest

from crowdqc_django.models import Event
from team import choice


def paused(job):
    return {row["user"] for row in job.rows("annotators/") if row["pause"]}


def test_gold_that_most_people_miss_is_quarantined_and_correcting_it_lifts_its_pauses(start):
    job = start(tasks=0, gold=2, exam_size=2, exam_pass=1, exam_attempts=1, mode="control")
    bad, sound = job.gold
    job.make_gold({bad: job.wrong(bad)})
    lucky, careless, by_hand, *others = job.hire(10)
    job.work(lucky, lambda task: job.wrong(task) if task == bad else job.truth[task])
    job.post(f"annotators/{by_hand.id}/pause/")
    job.work(careless, lambda task: job.wrong(task) if task == sound else job.truth[task])
    for person in others:
        job.work(person)

    assert {row["task"]: row["state"] for row in job.rows("gold/")} == {
        bad: "quarantined",
        sound: "active",
    }
    wronged = paused(job) - {careless.id, by_hand.id}
    assert len(wronged) >= 2

    correction = {"how": "correct", "result": choice(job.truth[bad])}
    preview = job.post(f"gold/{bad}/repair/", correction | {"preview": True})
    assert preview["pauses_lifted"] == len(wronged)
    assert wronged <= paused(job)

    job.post(f"gold/{bad}/repair/", correction)
    assert paused(job) - {lucky.id} == {careless.id, by_hand.id}
    assert job.person(others[0])["gold_passed"] == 2
    assert job.person(lucky)["gold_passed"] == 1


def test_a_preview_counts_the_labels_that_would_change(start):
    job = start(tasks=1, gold=1, mode="observe")
    job.answer(job.hire(), job.gold[0], "cat")
    asked = {"how": "correct", "result": choice("dog"), "preview": True}
    assert job.post(f"gold/{job.gold[0]}/repair/", asked)["labels_changed"] is None
    job.settle()
    assert job.post(f"gold/{job.gold[0]}/repair/", asked) == {
        "scores_changed": 1,
        "pauses_lifted": 0,
        "pauses_added": 0,
        "labels_changed": 1,
    }
    assert job.labels()[job.gold[0]]["label"] == "cat"


def test_also_accepting_retiring_and_undoing(start):
    job = start(tasks=0, gold=1, mode="observe")
    (task,), person = job.gold, job.hire()
    job.answer(person, task, "dog")

    def state():
        return (
            job.person(person)["gold_passed"],
            job.person(person)["gold_seen"],
            job.labels()[task]["status"],
        )

    job.post(f"gold/{task}/repair/", {"how": "accept", "result": choice("dog")})
    assert state() == (1, 1, "gold")
    job.post(f"gold/{task}/undo/")
    assert state() == (0, 1, "gold")
    job.post(f"gold/{task}/repair/", {"how": "retire"})
    assert state() == (0, 0, "single")
    job.post(f"gold/{task}/undo/")
    assert state() == (0, 1, "gold")


def test_gold_comes_from_the_leads_answer_or_the_consensus(start):
    job = start(tasks=2, mode="observe")
    own, agreed = job.tasks
    job.answer(job.lead, own, "dog")
    for person in job.hire(2):
        job.answer(person, agreed, "cat")
    job.settle()
    job.post("gold/adopt/", {"source": "my_answers", "tasks": [own]})
    job.post("gold/adopt/", {"source": "consensus", "tasks": [agreed]})
    assert [row["accepted"] for row in job.rows("gold/")] == [[{"pet": "dog"}], [{"pet": "cat"}]]


def test_suggestions_are_sure_contested_and_balance_the_classes(start):
    job = start(tasks=20, mode="observe")
    contested = job.tasks[7]
    for n, person in enumerate(job.hire(6)):
        for task in job.tasks:
            job.answer(
                person, task, job.wrong(task) if (n, task) == (0, contested) else job.truth[task]
            )
    job.make_gold(dict.fromkeys(job.tasks[:6:2], "cat"))
    job.settle()
    suggested = job.rows("gold/suggestions/")
    assert [row["consensus"] for row in suggested[:3]] == ["dog"] * 3
    assert suggested[0]["task"] == contested


def test_posting_the_same_gold_again_changes_nothing(start):
    job = start(gold=2)
    job.settle()
    events = len(job.rows("history/"))
    job.make_gold({task: job.truth[task] for task in job.gold})
    assert (len(job.rows("history/")), job.get()["pending"]) == (events, 0)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"task": 999999}, "Task 999999 is not in this project"),
        ({"result": choice("bird")}, "'bird' is not one of its classes"),
        ({"result": choice("cat", "animal")}, "no question named 'animal'"),
        ({"result": []}, "answers no question"),
        ({"result": "cat"}, "must be a list"),
        ({"task": "first"}, "Item 2, task"),
        ({"label": "cat"}, "label: There is no such field"),
    ],
)
def test_one_bad_row_names_its_cause_and_saves_no_gold(start, row, cause):
    job = start(tasks=2)
    good, bad = ({"task": task, "result": choice("cat")} for task in job.tasks)
    response = job.lead.post(f"{job.api}gold/", json=[good, bad | row])
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert job.rows("gold/") == []


def test_a_decision_is_never_overridden_and_closes_the_task(start):
    job = start(tasks=1)
    (task,), (a, b) = job.tasks, job.hire(2)
    assert job.take(a) == task
    job.post(f"tasks/{task}/", {"action": "decide", "result": choice("dog")})
    job.answer(a, task, "cat")
    assert (job.labels()[task]["label"], job.labels()[task]["status"]) == ("dog", "decided")
    assert job.take(b) is None
    job.post(f"tasks/{task}/", {"action": "ask"})
    assert job.take(b) == task


def test_the_history_says_who_when_and_why_and_cannot_be_changed(start):
    job = start(gold=1)
    person = job.hire()
    job.set(budget=50, note="First batch.")
    job.post(f"annotators/{person.id}/pause/", {"note": "Too fast."})
    job.post(f"annotators/{person.id}/resume/")
    job.post(f"tasks/{job.tasks[0]}/", {"action": "ambiguous"})

    events = job.rows("history/")[::-1]
    actions = [
        "gold added",
        "settings changed",
        "settings changed",
        "paused",
        "resumed",
        "marked ambiguous",
    ]
    assert [event["action"] for event in events] == actions
    assert {event["actor"] for event in events} == {job.lead.email}
    assert (events[2]["note"], events[2]["detail"]) == (
        "First batch.",
        {"changes": {"budget": [None, 50]}},
    )
    for change in (
        Event.objects.first().save,
        Event.objects.first().delete,
        Event.objects.all().delete,
    ):
        with pytest.raises(TypeError, match="append-only"):
            change()
