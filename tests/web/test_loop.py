"""The main job: gold, a budget, answers in, labels and trust out."""

from team import choice


def test_careful_people_label_every_task_rightly(start):
    job = start(tasks=12, gold=8, budget=200)
    people = job.hire(3)
    done = [job.work(person) for person in people]

    labels = job.labels()
    assert {task: labels[task]["label"] for task in job.truth} == job.truth
    assert {labels[task]["status"] for task in job.gold} == {"gold"}
    assert all(len(set(tasks)) == len(tasks) for tasks in done)
    assert set(done[0]) & set(job.gold)
    assert (job.get()["spent"], job.get()["reserved"]) == (sum(map(len, done)), 0)
    assert job.person(people[0])["status"] == "trusted"


def test_someone_who_fails_gold_is_paused_and_their_tasks_reopen(start):
    job = start(tasks=40, gold=20)
    guesser, careful = job.hire(2)
    spoiled = set(job.work(guesser, job.wrong)) - set(job.gold)

    refusal = guesser.ask(job.id)
    assert (refusal.status_code, refusal.json()["display_context"]["reason"]) == (403, "PAUSED")
    assert "paused" in refusal.json()["detail"]
    assert job.person(guesser)["status"] == "paused"
    assert spoiled and {job.labels()[task]["status"] for task in spoiled} == {"unlabelled"}

    assert spoiled <= set(job.work(careful))
    assert all(job.labels()[task]["label"] == job.truth[task] for task in spoiled)


def test_a_pause_and_a_resume_act_at_the_next_request(start):
    job = start()
    person = job.hire()
    task = job.take(person)

    job.post(f"annotators/{person.id}/pause/", {"note": "Let us talk first."})
    assert "Let us talk first." in person.submit(task, choice("cat")).json()["detail"]
    assert job.get()["reserved"] == 0

    job.post(f"annotators/{person.id}/resume/")
    assert job.work(person, most=1) == [task]


def test_asking_again_gives_the_same_task(start):
    job = start(gold=10)
    person = job.hire()
    task = job.take(person)
    assert person.get(f"/api/projects/{job.id}/next").json()["id"] == task == job.take(person)
    assert job.get()["reserved"] == 1


def test_annotations_from_before_are_backfilled_and_cost_nothing(start):
    job = start(tasks=3, mode="off")
    people = job.hire(3)
    for person in people:
        for task in job.tasks:
            job.answer(person, task, job.truth[task])

    job.set(mode="control", budget=5)
    assert job.get()["pending"] > 0
    assert job.take(people[0]) is None
    labels = job.labels()
    assert [(labels[t]["label"], labels[t]["votes"]) for t in job.tasks] == [
        (job.truth[t], 3) for t in job.tasks
    ]
    assert job.get()["spent"] == 0
    assert [row["answers"] for row in job.rows("annotators/")] == [3, 3, 3]


def test_observing_scores_people_and_changes_nobodys_work(start):
    job = start(tasks=2, gold=12, mode="observe")
    guesser = job.hire()
    assert job.work(guesser, job.wrong) == job.gold + job.tasks

    person = job.person(guesser)
    assert (person["gold_passed"], person["gold_seen"], person["pause"]) == (0, 12, "")
    assert guesser.get(f"/api/tasks?project={job.id}").json()["total"] == 14


def test_lists_are_paged(start):
    job = start(tasks=3)
    job.settle()
    page = job.get("labels/?page_size=2")
    assert (page["count"], page["previous"], len(page["results"])) == (3, None, 2)
    assert len(job.lead.get(page["next"]).json()["results"]) == 1
