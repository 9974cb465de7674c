"""Export, pay, the Data Manager and the admin on a simulated project of 100,000 tasks.

    python benchmarks/records_speed.py

It runs Label Studio in this process on SQLite. The rows are written straight to the tables.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

import django
import httpx

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

import servers
from crowdqc_plugin.simulation.member import Member
from team import CLASSES, Job, choice

PEOPLE, VOTES = 200, 3


def fill(job, count):
    from django.utils import timezone
    from tasks.models import Task as HostTask

    from crowdqc_django.db import insert_rows
    from crowdqc_django.models import Annotator, Answer, Assignment, Label, Project, Task

    rng, now, ids = Random(0), timezone.now(), range(1, count + 1)
    HostTask.objects.bulk_create(
        HostTask(pk=n, inner_id=n, project_id=job.id, data={"text": "A pet", "sku": f"s{n}"})
        for n in ids
    )
    Annotator.objects.bulk_create(
        Annotator(pk=n, project_id=job.id, user_id=1000 + n, email=f"{n}@simulated.example.com")
        for n in range(1, PEOPLE + 1)
    )

    def write(model, rows):
        rows = [{"project": job.id} | row for row in rows]
        insert_rows(model, list(rows[0]), [list(row.values()) for row in rows])

    found = {n: (rng.choice(CLASSES), round(rng.uniform(0.8, 0.999), 3)) for n in ids}
    shared = {
        n: {"confidence": p, "votes": VOTES, "status": "agreed" if p > 0.85 else "uncertain"}
        for n, (_, p) in found.items()
    }
    write(
        Task,
        (
            {"id": n, "number": n, "host_id": n, "host_created_at": now, "consensus": name}
            | shared[n]
            for n, (name, _) in found.items()
        ),
    )
    write(
        Label,
        (
            {"task": n, "question": "pet", "value": name, **shared[n]}
            | {"details": {"probabilities": {c: p if c == name else 1 - p for c in CLASSES}}}
            for n, (name, p) in found.items()
        ),
    )
    pairs = [{"task": n, "annotator": a} for n in ids for a in rng.sample(range(1, PEOPLE), VOTES)]
    paid = {"purpose": "work", "state": "paid", "price": 1, "expires_at": now, "paid_at": now}
    write(Assignment, (pair | paid for pair in pairs))
    answer = dict.fromkeys(("created_at", "answered_at", "host_updated_at"), now)
    answer |= {"skipped": False, "stands": True, "result": choice("cat"), "labels": {"pet": "cat"}}
    write(Answer, (pair | answer for pair in pairs))
    Project.objects.filter(pk=job.id).update(size=count * (VOTES + 1))


def requests(job, snapshot):
    def grid(query):
        return f"/api/tasks/?project={job.id}&page_size=30&query={json.dumps(query)}"

    def where(column, operator, kind, value):
        line = {"filter": f"filter:tasks:{column}", "operator": operator, "type": kind}
        return grid({"filters": {"conjunction": "and", "items": [line | {"value": value}]}})

    pages = f"/projects/{job.id}/quality/"
    return {
        "Export page": f"{pages}export/",
        "Diff page": f"{pages}export/{snapshot}/",
        "Pay page": f"{pages}pay/",
        "Alerts page": f"{pages}alerts/",
        "Admin: tasks": "/admin/crowdqc/task/",
        "Admin: labels": "/admin/crowdqc/label/",
        "Admin: labels, searched": "/admin/crowdqc/label/?q=dog&status__exact=uncertain",
        "Grid: by id": grid({}),
        "Grid: sorted by a data field (stock)": grid({"ordering": ["tasks:data.sku"]}),
        "Grid: sorted by confidence": grid({"ordering": ["tasks:crowdqc_confidence"]}),
        "Grid: filtered by a data field (stock)": where("data.sku", "contains", "String", "s2"),
        "Grid: filtered by status": where("crowdqc_status", "equal", "String", "uncertain"),
        "File: labels as CSV": f"{job.api}export/labels/?id_field=sku",
        "File: Label Studio JSON": f"{job.api}export/labels/?type=label_studio",
        "File: votes as CSV": f"{job.api}export/votes/",
    }


def timed(call, runs=1):
    from django.db import connection

    seconds, queries = [], []
    for _ in range(runs):
        queries.clear()
        with connection.execute_wrapper(lambda run, *a: (queries.append(1), run(*a))[1]):
            started = time.process_time()
            call().raise_for_status()
            seconds.append(time.process_time() - started)
    return f"{1000 * median(seconds):,.0f} | {len(queries):,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    count = parser.parse_args().tasks
    with tempfile.TemporaryDirectory() as folder:
        servers.data_dir_from(servers.crowdqc_database(), folder)
        os.environ.update(
            DJANGO_SETTINGS_MODULE="crowdqc_django.settings", LABEL_STUDIO_BASE_DATA_DIR=folder
        )
        django.setup()
        measure(count)


def measure(count):
    from django.core.wsgi import get_wsgi_application
    from django.db import transaction

    from crowdqc_django.services import reports

    lead = Member("http://localhost", httpx.WSGITransport(get_wsgi_application()))
    job = Job(lead.sign_in(servers.LEAD, servers.PASSWORD), tasks=0)
    with transaction.atomic():
        fill(job, count)
    print("| Request | CPU ms | Queries |\n|---|--:|--:|")
    freezing = timed(lambda: lead.post(f"{job.api}snapshots/", json={"name": "First"}))
    print(f"| Freezing a snapshot | {freezing} |")
    paths = requests(job, job.rows("snapshots/")[0]["id"])
    for name in ("Diff page", "Pay page"):
        print(f"| {name}, before a worker's help | {timed(lambda n=name: lead.get(paths[n]))} |")
    reports.build_wanted(job.id)
    for name, path in paths.items():
        runs = 1 if name.startswith("File") else 5
        print(f"| {name} | {timed(lambda p=path: lead.get(p), runs)} |", flush=True)


if __name__ == "__main__":
    main()
