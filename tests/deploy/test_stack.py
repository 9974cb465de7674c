"""The commands of the Compose file and the units, on a database that is restored from a backup."""

import json
import os
import re
import signal
import sys
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import httpx
import pytest

import servers
from crowdqc_plugin.simulation.member import Member
from servers import LEAD, PASSWORD, Process, wait_until
from team import Job

SECRETS = {
    "SECRET_KEY": "the-key-that-signs-sessions-in-this-test",
    "POSTGRE_PASSWORD": "the-database-password",
    "REDIS_PASSWORD": "the-broker-password",
    "CROWDQC_METRICS_TOKEN": "the-metrics-token",
}


class Stack(ExitStack):
    """Runs what the files say, with their paths and addresses moved to this machine's loopback."""

    def __init__(self, shipped, folder, postgres):
        super().__init__()
        self.shipped, self.folder, self.postgres = shipped, folder, postgres
        self.services, self.running = shipped.compose(**SECRETS), {}
        web, redis = servers.free_port(), servers.free_port()
        self.url, self.redis_port = f"http://127.0.0.1:{web}", str(redis)
        self.moves = {"8080": web, "6379": redis, "5432": postgres.port, "0.0.0.0": "127.0.0.1"}
        self.moves |= {"@redis": "@127.0.0.1", "/var/lib/crowdqc": folder}
        self.moves |= {"/etc/crowdqc": servers.ROOT / "deploy"}
        self.moves |= {"/opt/crowdqc/bin": Path(sys.executable).parent}
        self.settings = self.moved(shipped.image_environment | self.services["web"]["environment"])
        assert self.settings["CROWDQC_REDIS_URL"].endswith(f"@127.0.0.1:{redis}/0")
        assert self.settings["CROWDQC_BIND"] == f"127.0.0.1:{web}"

    def move(self, text, name=""):
        moves = self.moves | {"/tmp/alive": self.folder / f"{name}.alive"}
        places = "|".join(map(re.escape, moves))
        return re.sub(rf"(?<!\d)({places})(?!\d)", lambda found: str(moves[found[0]]), str(text))

    def moved(self, settings):
        return {n: self.move(v) for n, v in settings.items()} | {"POSTGRE_HOST": "127.0.0.1"}

    def start(self, name, command, settings):
        command, log = [self.move(word, name) for word in command], self.folder / f"{name}.log"
        process = Process(command, log, self.shipped.environment(**settings), cwd=self.folder)
        self.running[name] = process
        self.callback(process.stop, signal.SIGTERM)
        return process

    def run(self, *command, **settings):
        return self.shipped.run(list(map(self.move, command)), **self.settings | settings)

    def healthy(self, name):
        kind, *words = (
            self.move(word, name) for word in self.services[name]["healthcheck"]["test"]
        )
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return self.shipped.run(command, **self.services[name]["environment"]).returncode == 0

    def faults(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/crowdqc/health/", trust_env=False).json()["faults"]

    def doctor(self):
        done = self.run("crowdqc", "doctor", "--json")
        assert SECRETS["REDIS_PASSWORD"] not in done.stdout + done.stderr
        return done.returncode, [finding["id"] for finding in json.loads(done.stdout)["findings"]]

    def lead(self):
        return Member(self.url).sign_in(LEAD, PASSWORD)


def client_of(postgres, **settings):
    path = f"{postgres.bin}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "PGHOST": "127.0.0.1", "PGPORT": postgres.port} | settings


def label_one_task(job, person):
    task = wait_until(lambda: job.take(person), what="a task")
    job.answer(person, task, job.truth[task])
    assert job.labels()[task]["label"] == job.truth[task]


@pytest.fixture(scope="module")
def backup(cluster, shipped, tmp_path_factory):
    folder, job = tmp_path_factory.mktemp("backup"), Job(cluster.lead(), tasks=3, budget=10)
    job.work(job.hire(), most=2)
    job.labels_then, data = job.labels(), tmp_path_factory.mktemp("data")
    (data / "upload.txt").write_text("A file that a task points to")
    source = client_of(cluster.postgres, PGUSER="postgres", PGDATABASE="postgres")
    shipped.follow("Back up PostgreSQL", folder, LABEL_STUDIO_BASE_DATA_DIR=data, **source)
    return folder, job


@pytest.fixture(scope="module")
def stack(shipped, backup, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    with servers.postgres() as postgres, Stack(shipped, folder, postgres) as stack:
        owner = stack.services["postgres"]["environment"]
        target = client_of(postgres, PGUSER=owner["POSTGRES_USER"], PGDATABASE=owner["POSTGRES_DB"])
        shipped.run(["createuser", "-U", "postgres", "--createdb", target["PGUSER"]], **target)
        shipped.follow("Restore PostgreSQL", backup[0], LABEL_STUDIO_BASE_DATA_DIR=folder, **target)
        # The backup is so fresh that the first server's worker would still count as alive.
        shipped.run(["psql", "-c", "DELETE FROM crowdqc_heartbeat"], **target)
        stack.start("redis", [*stack.services["redis"]["command"], "--bind", "127.0.0.1"], {})
        first = [*stack.services["migrate"]["command"], "--username", "first@example.com"]
        stack.migration = stack.run(*first, CROWDQC_PASSWORD=PASSWORD)
        for name in ("web", "worker", "scheduler"):
            stack.start(name, stack.services[name]["command"], stack.settings)
        for process in stack.running.values():
            process.wait_for(lambda: stack.faults() == [])
        yield stack


@pytest.fixture(scope="module")
def labelling(stack):
    job = Job(stack.lead(), tasks=30)
    person = job.hire()
    return lambda: label_one_task(job, person)


def test_every_health_check_passes_and_the_doctor_finds_nothing(stack):
    for name in ("web", "worker", "scheduler", "postgres", "redis"):
        wait_until(partial(stack.healthy, name), 15, f"{name} to be healthy")
    assert stack.doctor() == (0, [])


def test_the_restored_server_has_the_labels_budget_and_files(stack, backup):
    job, lead = backup[1], stack.lead()
    assert lead.quality(job.id, "labels/")["results"] == list(job.labels_then.values())
    assert lead.quality(job.id)["spent"] == 2
    assert (stack.folder / "upload.txt").read_text() == "A file that a task points to"


def test_the_migration_makes_a_first_lead_and_nobody_else_joins_uninvited(stack, backup):
    assert (stack.migration.returncode, stack.migration.stderr) == (0, "")
    first = Member(stack.url).sign_in("first@example.com", PASSWORD)
    assert first.quality(backup[1].id)["mode"] == "control"
    with pytest.raises(httpx.HTTPStatusError):
        Member(stack.url).sign_in("stranger@example.com", PASSWORD, "/user/signup/")


def test_a_worker_logs_each_job_and_nothing_else(stack, labelling):
    labelling()
    wait_until(lambda: "lane=quick seconds=" in stack.running["worker"].output)
    assert all(
        "[INFO] project=" in line for line in stack.running["worker"].output.splitlines()[1:]
    )


def test_work_goes_on_after_redis_is_flushed(stack, labelling):
    flush = ["redis-cli", "-p", stack.redis_port, "flushall"]
    assert stack.run(*flush, REDISCLI_AUTH=SECRETS["REDIS_PASSWORD"]).stdout == "OK\n"
    labelling()


def test_a_dead_redis_is_named_and_work_goes_on_once_it_is_back(stack, labelling):
    stack.running["redis"].stop(signal.SIGKILL)
    assert stack.doctor() == (1, ["crowdqc.E009"])
    wait_until(lambda: stack.faults() == ["crowdqc.E009"])
    assert not stack.healthy("redis")
    stack.running["redis"].start()
    labelling()
    wait_until(lambda: stack.faults() == [])


def test_a_dead_postgres_is_named_and_work_goes_on_once_it_is_back(stack, labelling):
    stack.postgres.stop()
    health, findings = httpx.get(f"{stack.url}/crowdqc/health/", trust_env=False), stack.doctor()
    stack.postgres.start()
    assert (health.status_code, findings) == (500, (1, ["crowdqc.E007"]))
    labelling()


def test_work_goes_on_after_the_pool_processes_are_killed(stack, labelling, children):
    pool = children(stack.running["worker"].process.pid)
    assert len(pool) == 2
    for pid in pool:
        os.kill(pid, signal.SIGKILL)
    labelling()


def test_sigterm_stops_each_cleanly_and_no_log_holds_a_secret(stack):
    invitation = stack.lead().fetch("GET", "/api/invite")["token"]
    for name, faults in {"scheduler": ["crowdqc.E011"], "worker": ["crowdqc.E010"]}.items():
        running, before = stack.running[name], len(stack.running[name].output)
        running.process.terminate()
        assert running.process.wait(30) == 0
        assert all("[INFO]" in line for line in running.output[before:].splitlines())
        assert stack.faults() == faults
    assert stack.running["web"].stop(signal.SIGTERM) == 0
    for name, process in stack.running.items():
        assert not any(secret in process.output for secret in [*SECRETS.values(), invitation]), name


def test_the_units_run_the_same_server_and_ctrl_c_stops_its_workers(stack, shipped):
    for name in ("web", "worker", "scheduler"):
        stack.running[name].stop(signal.SIGTERM)
    settings = stack.moved(shipped.unit_environment) | SECRETS
    settings["CROWDQC_REDIS_URL"] = stack.settings["CROWDQC_REDIS_URL"]
    migration = shipped.run(list(map(stack.move, shipped.unit_command("migrate"))), **settings)
    assert migration.stdout == "The database is up to date.\n"
    units = [
        stack.start(f"unit-{name}", shipped.unit_command(name), settings)
        for name in ("web", "worker@", "scheduler")
    ]
    for unit in units:
        unit.wait_for(lambda: stack.faults() == [])
    job = Job(stack.lead())
    label_one_task(job, job.hire())
    web, worker, scheduler = units
    assert [web.stop(signal.SIGTERM), worker.stop(signal.SIGINT), scheduler.stop()] == [0, 0, 0]
    assert not any("Traceback" in unit.output or "WARNING" in unit.output for unit in units)
