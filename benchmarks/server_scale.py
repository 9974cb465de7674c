"""Backfill, and the delay from an answer to its label with 30 simulated people at work.

python benchmarks/server_scale.py [--postgres] [--answers 1000000]
"""

import argparse
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from random import Random

import numpy as np
from harness import grow, servers, team

EACH = 5
SECONDS_FOR_AN_ANSWER = 5


def peak_mib(pid):
    """The largest peak of resident memory among a process and those below it (Linux)."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    own = next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024
    children = [
        c
        for task in Path(f"/proc/{pid}/task").iterdir()
        for c in (task / "children").read_text().split()
    ]
    return max([own, *map(peak_mib, children)])


def backfill(server, lead, answers):
    project = grow(server, lead, answers // EACH, EACH)
    started = time.monotonic()
    lead.quality(project, "", "PATCH", {"mode": "control"})
    while lead.quality(project)["pending"]:
        time.sleep(answers / 200_000)
    seconds, memory = time.monotonic() - started, peak_mib(server.process.pid)
    print(
        f"Backfill and first fit of {answers:,}: {seconds:.1f} s, {memory:.0f} MiB",
        flush=True,
    )
    return project


def delays(lead, people, project, seconds):
    """One answer at a time is followed, so that the watching costs the server little."""
    done, watching, waits, requests = threading.Event(), threading.Lock(), [], []

    def votes(task):
        return lead.quality(project, f"labels/?task={task}")["results"][0]["votes"]

    def annotate(person):
        rng = Random(person.id)
        while not done.wait(rng.uniform(0, 2 * SECONDS_FOR_AN_ANSWER)):
            asked = person.ask(project).raise_for_status()
            task, followed = asked.json()["id"], watching.acquire(blocking=False)
            before = votes(task) if followed else None
            name = team.CLASSES[(task + (rng.random() > 0.85)) % 2]
            sent = person.submit(task, team.choice(name)).raise_for_status()
            requests.extend(reply.elapsed.total_seconds() for reply in (asked, sent))
            if followed:
                started = time.monotonic()
                servers.wait_until(lambda: votes(task) > before)  # noqa: B023
                waits.append(time.monotonic() - started)
                watching.release()

    threading.Timer(seconds, done.set).start()
    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(annotate, people))
    for name, values in (
        ("Answer to label and trust", waits),
        ("Each request meanwhile", requests),
    ):
        middle, high = np.percentile(values, [50, 95])
        print(f"{name}: median {middle:.2f} s, 95th percentile {high:.2f} s ({len(values)} timed)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=int, default=90)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        settings = stack.enter_context(servers.postgres()).settings if args.postgres else {}
        server = stack.enter_context(servers.serve(folder, **settings))
        lead = server.lead()
        people = [lead.invite(f"annotator-{n}@example.com", servers.PASSWORD) for n in range(30)]
        backfill(server, lead, 40_000)
        delays(lead, people, backfill(server, lead, args.answers), args.seconds)


if __name__ == "__main__":
    main()
