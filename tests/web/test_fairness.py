"""Who is blamed for what, and when someone is paused."""

from random import Random

from team import CLASSES, choice, config


def next_gold(job, person):
    """Label rightly until a gold task is in hand."""
    while (task := job.take(person)) not in job.gold:
        job.answer(person, task, job.truth[task])
    return task


def record(job, person):
    row = job.person(person)
    return row["gold_passed"], row["gold_seen"]


def test_a_colleagues_edit_and_a_late_correction_change_no_score(start):
    job = start(tasks=50, gold=10)
    a, c = job.hire(2)
    task = next_gold(job, a)
    right = job.answer(a, task, job.truth[task])
    job.lead.fetch("PATCH", f"/api/annotations/{right}/", {"result": choice(job.wrong(task))})
    assert record(job, a) == (1, 1)
    assert a.fetch("GET", f"/api/annotations/{right}/")["result"] == choice(job.truth[task])

    task = next_gold(job, c)
    missed = job.answer(c, task, job.wrong(task))
    c.fetch("PATCH", f"/api/annotations/{missed}/", {"result": choice(job.truth[task])})
    job.answer(c, task, job.truth[task])
    job.lead.fetch("DELETE", f"/api/annotations/{missed}/")
    assert record(job, c) == (0, 1)


def test_a_colleagues_edit_leaves_the_authors_vote_alone(start):
    job = start(tasks=1, mode="observe")
    author, colleague = job.hire(2)
    annotation = job.answer(author, job.tasks[0], "cat")
    colleague.fetch("PATCH", f"/api/annotations/{annotation}/", {"result": choice("dog")})
    assert job.labels()[job.tasks[0]]["label"] == "cat"


def test_an_edit_from_before_crowdqc_is_not_held_against_the_author(start):
    job = start(tasks=1, mode="off")
    author = job.hire()
    annotation = job.answer(author, job.tasks[0], "cat")
    job.lead.fetch("PATCH", f"/api/annotations/{annotation}/", {"result": choice("dog")})
    job.set(mode="observe")
    assert job.labels()[job.tasks[0]]["label"] == "dog"
    assert job.rows("annotators/") == []


def test_among_thirty_people_and_a_hundred_gold_only_the_guesser_is_caught(start):
    job, rng = start(tasks=0, mode="off"), Random(0)
    *good, guesser = job.hire(30)
    rates = {person.id: 0.9 for person in good} | {guesser.id: 0.5}
    rows = [
        {
            "data": {"text": "A pet"},
            "annotations": [
                {
                    "completed_by": user,
                    "ground_truth": False,
                    "result": choice(CLASSES[(n + (rng.random() > rate)) % 2]),
                }
                for user, rate in rates.items()
            ],
        }
        for n in range(100)
    ]
    job.make_gold(
        {task: CLASSES[n % 2] for n, task in enumerate(job.lead.import_tasks(job.id, rows))}
    )
    job.set(mode="control")
    job.settle()
    assert not any(row["pause"] for row in job.rows("annotators/"))

    caught = {row["user"] for row in job.rows("pause-replay/")}
    assert guesser.id in caught
    # At a risk of 1% each, two or more of 29 would happen in 3% of crowds.
    assert len(caught) <= 2
    job.post("pause-replay/")
    assert {row["user"] for row in job.rows("annotators/") if row["pause"]} == caught


def test_a_good_annotator_who_starts_guessing_is_caught(start):
    job, rng = start(tasks=600, gold=100, pause_level=0.9), Random(0)
    person = job.hire()
    before = job.work(person, most=300)
    assert len(before) == 300
    assert len(set(before[100:]) & set(job.gold)) <= 20
    later = job.work(person, lambda _: rng.choice(CLASSES))
    assert job.person(person)["status"] == "paused"
    assert len(set(later) & set(job.gold)) <= 25


def test_always_giving_the_majority_class_is_caught_on_lopsided_gold(start):
    job = start(tasks=200, gold=0)
    job.gold = job.add_tasks(100)
    job.make_gold({task: "cat" if n % 10 else "dog" for n, task in enumerate(job.gold)})
    person = job.hire()
    job.work(person, lambda _: "cat")
    assert job.person(person)["status"] == "paused"


def test_after_a_resume_old_evidence_does_not_pause_again(start):
    job = start(tasks=100, gold=40)
    person = job.hire()
    job.work(person, job.wrong)
    job.post(f"annotators/{person.id}/resume/")
    task = next_gold(job, person)
    job.answer(person, task, job.wrong(task))
    assert len(job.work(person, most=10)) == 10


def test_a_renamed_class_suspends_its_gold_until_the_lead_maps_it(start):
    job = start(tasks=30, gold=20)
    job.lead.fetch("PATCH", f"/api/projects/{job.id}/", {"label_config": config("feline", "dog")})
    cats = {task for task in job.gold if job.truth[task] == "cat"}
    assert {row["task"] for row in job.rows("gold/") if row["state"] == "suspended"} == cats
    assert "suspended" in job.get()["warnings"][0]

    person = job.hire()
    done = job.work(person, lambda task: job.truth[task].replace("cat", "feline"), most=15)
    assert not cats & set(done)
    assert job.person(person)["pause"] == ""

    job.post("map-class/", {"question": "pet", "old": "cat", "new": "feline"})
    assert {row["state"] for row in job.rows("gold/")} == {"active"}
    assert {job.labels()[task]["label"] for task in cats} == {"feline"}


def test_someone_who_has_seen_all_the_gold_works_on_and_the_lead_was_warned(start):
    job = start(tasks=60, gold=6)
    person = job.hire()
    for _ in range(2):
        task = next_gold(job, person)
        job.answer(person, task, job.truth[task])
    assert person.email in job.get()["warnings"][0]
    job.work(person)
    assert job.person(person)["answers"] == 66


def test_gold_that_a_person_could_read_does_not_test_them_unless_the_lead_says_so(start):
    job = start(tasks=40, mode="observe")
    insider, late_insider = job.hire(2)
    job.gold = job.add_tasks(10, annotations=[{"result": choice("cat"), "ground_truth": True}])
    job.post("gold/adopt/", {"source": "ground_truth"})
    job.set(mode="control")
    newcomer = job.hire()

    assert not set(job.work(insider, most=15)) & set(job.gold)
    assert set(job.work(newcomer, lambda _: "cat", most=25)) & set(job.gold)
    job.set(test_exposed_gold=True)
    assert set(job.work(late_insider, lambda _: "cat", most=25)) & set(job.gold)


def test_leaving_control_warns_that_gold_is_no_longer_secret(start):
    assert "every member can read" in start(gold=2).set(mode="observe")["warnings"][0]


def test_a_former_lead_is_not_tested_on_the_gold_that_they_knew(start):
    job = start(tasks=20, gold=10)
    person = job.hire()
    job.set(leads=[person.id])
    job.set(leads=[])
    assert not set(job.work(person)) & set(job.gold)
