"""`crowdqc serve` with its own worker, and the commands that an operator runs beside it."""

import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import servers
from servers import wait_until
from team import Job


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with servers.serve(tmp_path_factory.mktemp("own")) as server:
        server.job = Job(server.lead(), tasks=6)
        wait_until(lambda: server.job.lead.get("/crowdqc/health/").is_success)
        yield server


def test_normal_use_prints_nothing_alarming_from_start_to_ctrl_c(tmp_path):
    with servers.serve(tmp_path) as server:
        job = Job(server.lead(), tasks=2)
        person = job.hire()
        assert len(job.work(person)) == 2
        assert person.get(f"/api/projects/{job.id}/export").status_code == 403
        assert person.get(job.api).status_code in (403, 404)
        assert job.lead.get("/api/tasks/999999/").status_code == 404
        assert server.stop() == 0
    assert server.output == f"Label Studio with crowdqc is at {server.url} (Ctrl-C stops it).\n"


def test_the_doctor_sees_the_embedded_worker_and_the_servers_closed_sign_up(own, shipped):
    done = shipped.run(["crowdqc", "doctor", "--data-dir", own.data_dir])
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("All is well")


def test_work_goes_on_after_idle_pool_processes_are_killed(own, children):
    def threads(pid):
        return len(list(Path(f"/proc/{pid}/task").iterdir()))

    worker = max(children(own.process.pid), key=threads)
    own.job.settle()
    pool = children(worker)
    assert len(pool) == 2
    for pid in pool:
        os.kill(pid, signal.SIGKILL)
    (task,) = own.job.work(own.job.hire(), most=1)
    assert own.job.labels()[task]["label"] == own.job.truth[task]
    assert not set(pool) & set(children(worker))


def test_rebuild_mends_damaged_labels_and_charges_nothing(own, shipped):
    own.job.work(own.job.hire(), most=3)
    labels, spent = own.job.labels(), own.job.get()["spent"]
    with closing(sqlite3.connect(own.data_dir / servers.DATABASE, timeout=60)) as db, db:
        db.execute("UPDATE crowdqc_label SET votes = 99")
    assert own.job.labels() != labels
    done = shipped.run(["crowdqc", "rebuild", "--data-dir", own.data_dir])
    assert done.stdout.startswith(f"Rebuilt project {own.job.id}: 6 tasks"), done.stderr
    assert (own.job.labels(), own.job.get()["spent"]) == (labels, spent)


def test_rebuild_refuses_a_project_that_crowdqc_does_not_follow(own, shipped):
    done = shipped.run(["crowdqc", "rebuild", "--data-dir", own.data_dir, "--project", "77"])
    assert done.returncode == 2
    assert done.stderr == "Error: Project 77 does not exist, or its mode is off.\n"


@pytest.mark.parametrize("command", [["scheduler"], ["worker", "--no-scheduler"]])
def test_a_process_that_could_get_no_work_without_redis_says_so(shipped, command):
    done = shipped.run(["crowdqc", *command])
    assert done.returncode == 2 and "CROWDQC_REDIS_URL" in done.stderr


@pytest.mark.parametrize("password", ["hush/hush", "hush#hush", "12?hush", "[hush"])
def test_a_redis_url_that_cannot_be_read_is_refused_without_its_password(shipped, password):
    url = f"redis://:{password}@127.0.0.1:{servers.free_port()}/0"
    done = shipped.run(["crowdqc", "worker"], CROWDQC_REDIS_URL=url)
    assert done.returncode == 2 and "percent-encoded" in done.stderr
    assert "hush" not in done.stdout + done.stderr
