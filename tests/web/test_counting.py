"""Which answers are votes."""

import pytest
from tasks.models import Annotation

from crowdqc_django.models import Project
from crowdqc_django.services import reconcile
from team import choice, config


def test_three_submits_by_one_person_are_one_vote_and_paid_once(start):
    job = start(tasks=1)
    a, b, c = job.hire(3)
    (task,) = job.tasks
    assert job.take(a) == task
    for _ in range(3):
        job.answer(a, task, "cat")
    for person in (b, c):
        assert job.work(person, lambda _: "dog") == [task]

    label = job.labels()[task]
    assert (label["label"], label["votes"]) == ("dog", 3)
    assert (job.get()["spent"], job.person(a)["paid"], job.person(a)["answers"]) == (3, 1, 1)


def test_a_persons_latest_answer_is_their_vote(start):
    job = start(tasks=1)
    person = job.hire()
    task = job.take(person)
    first = job.answer(person, task, "cat")
    job.answer(person, task, "dog")
    assert job.labels()[task]["label"] == "dog"
    person.fetch("PATCH", f"/api/annotations/{first}/", {"result": choice("cat")})
    assert job.labels()[task]["label"] == "cat"


def test_a_skip_is_no_vote_and_a_task_that_everyone_skips_goes_to_the_lead(start):
    job = start(tasks=1, budget=5)
    for person in job.hire(3):
        assert job.work(person, lambda _: None) == job.tasks

    assert job.labels()[job.tasks[0]]["votes"] == 0
    assert (job.get()["spent"], job.get()["reserved"]) == (0, 0)
    assert [(row["task"], row["attention"]) for row in job.rows("tasks/?show=attention")] == [
        (job.tasks[0], "skipped")
    ]


def test_a_skip_can_be_taken_back_and_answered(start):
    job = start(tasks=1)
    person = job.hire()
    task = job.take(person)
    skip = job.answer(person, task, None)
    assert person.post(f"/api/annotations/{skip}/convert-to-draft").status_code == 201
    job.answer(person, task, "cat")
    assert (job.labels()[task]["label"], job.get()["spent"]) == ("cat", 1)


def test_skipping_every_gold_task_does_not_dodge_a_pause(start):
    job = start(tasks=100, gold=30)
    dodger = job.hire()
    job.work(dodger, lambda task: None if task in job.gold else "cat")
    assert job.person(dodger)["status"] == "paused"


def test_skipping_gold_as_often_as_other_tasks_is_harmless(start):
    job = start(tasks=30, gold=30)
    hesitant = job.hire()
    done = job.work(hesitant, lambda task: None if task % 3 else job.truth[task])
    assert sum(task in job.gold for task in done if task % 3) >= 4
    assert job.person(hesitant)["pause"] == ""


def test_imported_annotations_vote_as_one_source_and_are_not_gold(start):
    job = start(tasks=0)
    tasks = job.add_tasks(200, annotations=[{"result": choice("cat")}] * 2)

    labels = job.labels()
    assert {(labels[t]["label"], labels[t]["votes"], labels[t]["status"]) for t in tasks} == {
        ("cat", 1, "single")
    }
    assert job.rows("gold/") == job.rows("annotators/") == []
    assert job.get()["spent"] == 0
    (source,) = Project.objects.get(pk=job.id).annotators.all()
    assert (str(source), source.answers, source.trust) == ("Imported annotations", 200, None)


def test_an_imported_annotation_with_an_author_is_that_persons_vote(start):
    job = start(tasks=0)
    person = job.hire()
    job.add_tasks(2, annotations=[{"result": choice("cat"), "completed_by": person.id}])
    assert (job.person(person)["answers"], job.person(person)["paid"]) == (2, 0)


def test_each_answered_question_is_a_vote_and_a_blank_on_gold_is_a_miss(start):
    names = [f"q{n}" for n in range(5)]
    options = '<Choice value="cat"/><Choice value="dog"/>'
    controls = "".join(
        f'<Choices name="{n}" toName="text" required="true">{options}</Choices>' for n in names
    )
    job = start(
        tasks=2, form=f'<View><Text name="text" value="$text"/>{controls}</View>', mode="observe"
    )
    work, gold = job.tasks
    full = [item for name in names for item in choice("cat", name)]
    job.post("gold/", [{"task": gold, "result": full}])
    person = job.hire()
    for task in job.tasks:
        person.submit(task, [*full[:4], full[4] | {"value": {"choices": []}}])

    job.settle()
    assert [row["votes"] for row in job.rows(f"labels/?task={work}")] == [1, 1, 1, 1, 0]
    assert (job.person(person)["gold_passed"], job.person(person)["gold_seen"]) == (0, 1)


def test_the_order_of_a_multi_select_does_not_matter(start):
    form = config("x", "y", "z").replace('name="pet"', 'name="pet" choice="multiple"')
    job = start(tasks=1, form=form, mode="observe")
    picks = lambda *names: [choice("")[0] | {"value": {"choices": list(names)}}]  # noqa: E731
    job.post("gold/", [{"task": job.tasks[0], "result": picks("x", "y")}])
    person = job.hire()
    person.submit(job.tasks[0], picks("y", "x"))
    assert job.person(person)["gold_passed"] == 1


def test_a_tie_is_the_same_in_either_order_and_buys_another_answer(start):
    outcomes = []
    for first, second in (("cat", "dog"), ("dog", "cat")):
        job = start(tasks=1)
        a, b, c = job.hire(3)
        job.work(a, lambda _, name=first: name)
        job.work(b, lambda _, name=second: name)
        outcomes.append(job.labels()[job.tasks[0]] | {"task": None})
        assert job.take(c) == job.tasks[0]
    assert outcomes[0] == outcomes[1]
    assert outcomes[0]["status"] == "tie"


def test_one_answer_on_every_task_rates_nobody_and_is_never_certain(start):
    job = start(tasks=20, mode="observe")
    for person in job.hire(2):
        job.work(person, most=10)

    labels = job.labels().values()
    assert {label["status"] for label in labels} == {"single"}
    assert max(label["confidence"] for label in labels) < 0.95
    assert {(row["status"], row["trust"]) for row in job.rows("annotators/")} == {
        ("unproven", None)
    }


def test_odd_work_times_use_medians_and_pause_nobody(start):
    job = start(tasks=12)
    person = job.hire()
    for seconds in [None, 0, 9 * 3600, *[4] * 5]:
        task = job.take(person)
        assert person.submit(task, choice(job.truth[task]), lead_time=seconds).status_code == 201
    assert (job.person(person)["median_seconds"], job.person(person)["pause"]) == (4, "")


@pytest.mark.parametrize(
    "value", [{"choices": ["bird"]}, {"choices": 7}, {}, {"choices": ["cat", "dog"]}]
)
def test_a_malformed_answer_is_set_aside_and_listed(start, value):
    job = start(tasks=2, mode="observe")
    bad, good = job.tasks
    person = job.hire()
    Annotation.objects.bulk_create(
        [
            Annotation(
                task_id=bad,
                project_id=job.id,
                completed_by_id=person.id,
                result=[choice("")[0] | {"value": value}],
            )
        ]
    )
    job.answer(person, good, "cat")
    reconcile.sweep(Project.objects.get(pk=job.id))

    assert [job.labels()[task]["label"] for task in job.tasks] == [None, "cat"]
    assert [row["task"] for row in job.rows("tasks/?show=malformed")] == [bad]


def test_a_models_predictions_can_vote_as_one_more_annotator(start):
    job = start(tasks=0)
    (task,) = job.add_tasks(1, predictions=[{"model_version": "v1", "result": choice("dog")}])
    assert job.labels()[task]["votes"] == 0
    job.set(model_version="v1")
    assert (job.labels()[task]["label"], job.labels()[task]["votes"]) == ("dog", 1)
    job.set(model_version="")
    assert job.labels()[task]["votes"] == 0


def test_an_answer_cannot_be_turned_into_a_skip(start):
    job = start(tasks=1)
    person = job.hire()
    task = job.take(person)
    annotation = job.answer(person, task, "cat")
    assert person.submit(task, [], was_cancelled=True).status_code == 400
    skip = person.patch(f"/api/annotations/{annotation}/", json={"was_cancelled": True})
    assert (skip.status_code, job.labels()[task]["label"]) == (400, "cat")
