"""Real processes: SQLite with the embedded worker, and PostgreSQL with a worker on Redis."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from team import Job


@pytest.fixture(scope="module", params=["server", "cluster"])
def live(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def crowd(live):
    job = Job(live.lead(), tasks=0, mode="off")
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda _: job.hire(), range(30)))


def test_workers_pause_a_guesser_and_label_every_task(live, crowd):
    job = Job(live.lead(), tasks=16, gold=16, budget=150)
    guesser, *careful = crowd[:4]
    job.work(guesser, job.wrong)
    for person in careful:
        job.work(person)

    assert {task: label["label"] for task, label in job.labels().items()} == job.truth
    assert [job.person(person)["status"] for person in (guesser, careful[0])] == [
        "paused",
        "trusted",
    ]
    assert job.get()["spent"] <= 150


def test_thirty_people_racing_for_five_labels_get_five(live, crowd):
    job, line = Job(live.lead(), tasks=40, gold=5, budget=5), Barrier(len(crowd))

    def race(person):
        line.wait()
        return job.take(person)

    with ThreadPoolExecutor(len(crowd)) as pool:
        assert sum(task is not None for task in pool.map(race, crowd)) == 5
    assert (job.get()["spent"], job.get()["reserved"]) == (0, 5)


def test_thirty_people_at_once_meet_no_locked_database(live, crowd):
    job = Job(live.lead(), tasks=300, gold=20)
    with ThreadPoolExecutor(len(crowd)) as pool:
        done = list(pool.map(lambda person: job.work(person, most=6), crowd))
    assert sum(map(len, done)) == sum(label["votes"] for label in job.labels().values()) == 180
    assert "database is locked" not in live.output
