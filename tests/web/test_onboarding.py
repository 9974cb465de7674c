"""Practice, the entry exam and appeals."""

from team import choice


def test_practice_comes_first_and_explains_the_answer(start):
    job = start(tasks=5, gold=5)
    (practice,) = job.add_tasks(1)
    job.make_gold({practice: "cat"}, practice=True, explanation="It purrs.")
    person = job.hire()

    assert job.take(person) == practice
    feedback = person.submit(practice, choice("dog")).json()["practice"]
    assert feedback == {"passed": False, "answer": "cat", "why": "It purrs."}
    assert job.person(person)["gold_seen"] == 0
    assert "practice" not in person.submit(job.take(person), choice("dog")).json()


def test_work_starts_only_after_the_exam_is_passed(start):
    job = start(tasks=30, gold=20, exam_size=4)
    person = job.hire()
    failed = job.work(person, job.wrong, most=4)
    retry = job.work(person, most=4)
    assert set(failed + retry) <= set(job.gold)
    assert set(job.work(person, most=15)) & set(job.tasks)


def test_failing_or_skipping_every_attempt_pauses(start):
    job = start(gold=20, exam_size=3, exam_attempts=2)
    for answer in (job.wrong, lambda _: None):
        person = job.hire()
        assert len(job.work(person, answer)) == 6
        assert job.person(person)["pause"] == "exam"


def test_an_exempt_person_takes_no_exam(start):
    job = start(tasks=30, gold=20, exam_size=20)
    person = job.hire()
    job.lead.quality(job.id, f"annotators/{person.id}/", "PATCH", {"exempt": True})
    assert set(job.work(person, most=15)) & set(job.tasks)


def test_a_record_in_another_project_tips_a_close_exam(start):
    earlier = start(tasks=0, gold=20, mode="observe")
    veteran, stranger = earlier.hire(2)
    earlier.work(veteran)
    job = start(gold=10, exam_size=3, exam_attempts=1)
    for person in (veteran, stranger):
        job.work(person, job.wrong, most=1)
        job.work(person, most=3)
    assert [job.person(person)["pause"] for person in (veteran, stranger)] == ["", "exam"]


def test_a_paused_person_appeals_once_and_reads_the_reply(start):
    job = start()
    person = job.hire()
    appeal = lambda: person.post(f"{job.api}appeal/", json={"text": "I misread the guide."})  # noqa: E731
    assert appeal().status_code == 400
    job.post(f"annotators/{person.id}/pause/")
    assert [appeal().status_code, appeal().status_code] == [204, 400]
    assert job.person(person)["appeal"] == "I misread the guide."

    job.post(f"annotators/{person.id}/keep-pause/", {"note": "Read it first."})
    assert person.ask(job.id).json()["display_context"]["reply"] == "Read it first."


def test_retraining_lifts_the_pause_and_sets_an_exam(start):
    job = start(tasks=40, gold=40)
    person = job.hire()
    job.work(person, job.wrong)
    job.post(f"annotators/{person.id}/retrain/")
    exam = job.work(person, most=5)
    assert len(exam) == 5 and set(exam) <= set(job.gold)
    assert set(job.work(person, most=15)) & set(job.tasks)
