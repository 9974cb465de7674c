"""Thirty simulated annotators at work while the servers around them fail, one after another."""

import signal
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import httpx
import psycopg
import redis
from celery import Celery

import servers
from results import assert_same, published
from team import Job, choice


class Chaos:
    def __init__(self, cluster, second_worker, answers, seed):
        self.cluster, self.workers = cluster, [cluster.worker, second_worker]
        self.rng, self.budget = Random(seed), answers
        self.job = Job(cluster.lead(), tasks=answers // 2, gold=40, budget=answers)
        with ThreadPoolExecutor(4) as pool:
            self.people = list(pool.map(lambda _: self.job.hire(), range(30)))
        self.accepted, self.paused_at, self.handed_at, self.fits = [], {}, {}, []
        self.faults, self.done = Counter(), threading.Event()

    def query(self, sql, *values):
        with psycopg.connect(
            host="127.0.0.1", port=self.cluster.postgres.port, user="postgres"
        ) as database:
            return database.execute(sql, values).fetchall()

    def annotate(self, person, seed, seconds):
        rng, accuracy = Random(seed), 0.5 if seed < 3 else 0.9
        while not self.done.wait(rng.uniform(0, 2 * seconds)):
            with suppress(httpx.TransportError):
                asked_at, response = time.monotonic(), person.ask(self.job.id)
                if response.status_code == 200:
                    self.handed_at[person.id], task = asked_at, response.json()["id"]
                    name = self.job.truth[task] if rng.random() < accuracy else self.job.wrong(task)
                    if (reply := person.submit(task, choice(name))).status_code == 201:
                        self.accepted.append(reply.json()["id"])

    def watch_fits(self):
        while not self.done.wait(0.2):
            with suppress(psycopg.Error):
                self.fits += self.query(
                    "SELECT published, settled FROM crowdqc_project WHERE id = %s", self.job.id
                )

    def kill_a_worker_in_mid_fit(self):
        running = "SELECT 1 FROM crowdqc_lane WHERE project_id = %s AND running"
        deadline = time.monotonic() + 10
        while not self.query(running, self.job.id) and time.monotonic() < deadline:
            pass
        # Both, since there is no telling which one has the fit.
        for worker in self.workers:
            worker.stop(signal.SIGKILL)
        for worker in self.workers:
            worker.start()

    def restart_redis(self):
        self.cluster.redis.stop(signal.SIGKILL)
        self.cluster.redis.start()

    def flush_redis(self):
        redis.Redis("127.0.0.1", self.cluster.redis.port).flushall()

    def repeat_messages(self):
        with Celery(
            broker=self.cluster.settings["CROWDQC_REDIS_URL"], fixups=[], set_as_current=False
        ) as sender:
            tickets = "SELECT id, ticket::text FROM crowdqc_lane"
            tickets += " WHERE project_id = %s AND ticket IS NOT NULL"
            for message in 5 * servers.wait_until(
                lambda: self.query(tickets, self.job.id), what="a message"
            ):
                sender.send_task("crowdqc.run_lane", message, queue="crowdqc")

    def restart_postgres(self):
        self.cluster.postgres.stop()
        self.cluster.postgres.start()

    def pause_someone(self):
        person = self.rng.choice(self.people)
        self.job.post(f"annotators/{person.id}/pause/")
        self.paused_at.setdefault(person.id, time.monotonic())

    def run(self, rounds, seconds_for_an_answer):
        faults = [self.pause_someone, self.repeat_messages, self.kill_a_worker_in_mid_fit]
        faults += [self.flush_redis, self.restart_redis, self.restart_postgres]
        order = [fault for _ in range(rounds) for fault in self.rng.sample(faults, len(faults))]
        with ThreadPoolExecutor(len(self.people) + 1) as pool:
            threads = [pool.submit(self.watch_fits)]
            threads += [
                pool.submit(self.annotate, p, n, seconds_for_an_answer)
                for n, p in enumerate(self.people)
            ]
            try:
                # The faults are spread over the first three quarters of the budget.
                for step, fault in enumerate(order, start=1):
                    due = 0.75 * self.budget * step / len(order)
                    servers.wait_until(lambda due=due: len(self.accepted) >= due, what="answers")
                    fault()
                    self.faults[fault.__name__] += 1
                spent = "SELECT 1 FROM crowdqc_project WHERE id = %s AND spent = budget"
                servers.wait_until(
                    lambda: self.query(spent, self.job.id), what="the budget to be spent"
                )
            finally:
                self.done.set()
        for thread in threads:
            thread.result()

    def check(self):
        found, project = published(self.job), self.job.id
        logged = Counter(
            pk
            for (pk,) in self.query(
                "SELECT annotation_id FROM crowdqc_answer WHERE project_id = %s", project
            )
        )
        stored = Counter(
            pk
            for (pk,) in self.query("SELECT id FROM task_completion WHERE project_id = %s", project)
        )
        assert logged == stored and set(self.accepted) <= logged.keys()
        paid = self.query(
            "SELECT 1 FROM crowdqc_assignment WHERE project_id = %s AND state = 'paid'", project
        )
        votes = sum(row["answers"] for row in self.job.rows("annotators/"))
        assert (
            self.job.get()["spent"]
            == len(paid)
            == self.budget
            <= votes
            <= self.budget + len(self.paused_at)
        )
        assert all(self.handed_at.get(person, 0) < at for person, at in self.paused_at.items())
        assert all(list(counter) == sorted(counter) for counter in zip(*self.fits, strict=True))

        rebuild = [
            *servers.CROWDQC,
            "rebuild",
            "--data-dir",
            self.cluster.data_dir,
            "--project",
            str(project),
        ]
        subprocess.run(
            rebuild,
            env=servers.environment(**self.cluster.settings),
            check=True,
            capture_output=True,
        )
        assert_same(found, published(self.job))


def run_chaos(cluster, answers, rounds, seed=0, seconds_for_an_answer=2.0):
    with servers.worker(cluster.data_dir, **cluster.settings) as second_worker:
        chaos = Chaos(cluster, second_worker, answers, seed)
        chaos.run(rounds, seconds_for_an_answer)
        chaos.check()
    return chaos
