"""Time every Quality page on a large simulated project, and count its queries.

python benchmarks/pages.py [--tasks 100000]
"""

import argparse
import os
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from random import Random
from statistics import median

import django
import httpx

from crowdqc_plugin.simulation.member import Member

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
import servers
from team import CLASSES, choice, config, other

PEOPLE, VOTES, GOLD, REPEATS = 100, 3, 300, 5
PAGES = """
    quality/ quality/setup/ quality/people/ quality/people/{user}/ quality/review/
    quality/review/?queue=doubtful quality/review/?queue=candidates quality/review/?queue=fresh
    quality/review/tasks/ quality/review/tasks/?show=open quality/review/tasks/?show=bought
    quality/review/tasks/?status=agreed quality/review/tasks/?by={user}&resting=1
    quality/review/tasks/{task}/ quality/gold/ quality/gold/import/ quality/insights/
    quality/insights/?topic=work quality/thresholds/ quality/history/ quality/settings/
    quality/gold/import/{file}/
    quality/gold/import/{file}/?task_column=text&data_field=text&answer:pet=pet
    quality/gold/{gold}/repair/?how=retire quality/export/ quality/pay/ standing/
""".split()  # noqa: SIM905


def new_project(size):
    """Under control, with its tasks in Label Studio's tables."""
    from projects.models import Project as HostProject
    from tasks.models import Task as HostTask

    from crowdqc_django.host.accounts import ensure_user
    from crowdqc_django.services import projects

    lead = ensure_user(servers.LEAD, None)
    host = HostProject.objects.create(
        title="Large", label_config=config(), organization=lead.active_organization, created_by=lead
    )
    tasks = (HostTask(project=host, data={"text": f"Pet {n}"}) for n in range(size))
    HostTask.objects.bulk_create(tasks, 5000)
    projects.open_project(host.pk, lead)
    settings = {"mode": "control", "budget": 4 * size, "price": "0.05"}
    return lead, projects.configure(host.pk, lead, settings)


def fill(lead, project):
    """Gold, and paid answers on 95% of the other tasks, written straight into the log."""
    from django.utils import timezone

    from crowdqc_django.db import insert_rows
    from crowdqc_django.host.accounts import ensure_user
    from crowdqc_django.models import Answer, Assignment, Project
    from crowdqc_django.services import gold, refit

    tasks, random = list(project.tasks.order_by("pk").values_list("pk", "number")), Random(0)
    answered = tasks[: len(tasks) * 19 // 20]
    known = [gold.NewGold(n, [choice(CLASSES[n % 2])]) for _, n in answered[:GOLD]]
    gold.set_gold(project.pk, lead, known)
    users = [ensure_user(f"simulated-{n}@example.com", None) for n in range(PEOPLE)]
    each = VOTES * len(answered) // PEOPLE
    people = [
        project.annotators.create(user_id=u.pk, email=u.email, answers=each, paid=each).pk
        for u in users
    ]
    start, answers, paid = timezone.now() - timedelta(days=30), [], []
    for task, number in answered:
        at, truth = start + timedelta(days=30 * number / len(tasks)), CLASSES[number % 2]
        for person in random.sample(people, VOTES):
            label = truth if random.random() < 0.88 else other(truth)
            said = (len(answers) + 1, at, at, at, random.uniform(3, 20), False, True)
            answers.append((project.pk, task, person, *said, {"pet": label}))
            paid.append((project.pk, task, person, "work", "paid", project.price, at, at))
    whose = ("project", "task", "annotator")
    said = ("annotation_id", "created_at", "answered_at", "host_updated_at", "seconds")
    insert_rows(Answer, (*whose, *said, "skipped", "stands", "labels"), answers)
    insert_rows(Assignment, (*whose, "purpose", "state", "price", "expires_at", "paid_at"), paid)
    project.tasks.filter(pk__lte=answered[-1][0]).update(attempts=VOTES)
    Project.objects.filter(pk=project.pk).update(spent=len(paid), checked=project.changes)
    refit.refit_all(project.pk)
    return {"user": users[0].pk, "task": answered[-1][1], "gold": answered[0][1]}


def measure(client, address):
    from django.db import connection

    def counting(execute, *arguments):
        queries.append(arguments)
        return execute(*arguments)

    wall, processor = [], []
    for _ in range(REPEATS):
        queries, started = [], (time.perf_counter(), time.process_time())
        with connection.execute_wrapper(counting):
            assert client.get(address).status_code == 200, address
        wall.append(time.perf_counter() - started[0])
        processor.append(time.process_time() - started[1])
    return 1000 * median(wall), 1000 * median(processor), len(queries)


def report(size):
    from django.core.wsgi import get_wsgi_application
    from django.db import transaction

    from crowdqc_django.services import reports

    with transaction.atomic():
        lead, project = new_project(size)
        names = fill(lead, project)
    client = Member("http://localhost", httpx.WSGITransport(get_wsgi_application()))
    client.sign_in(servers.LEAD, servers.PASSWORD)
    rows = "task_id,text,pet\n" + "".join(f"{n + 1},Pet {n},cat\n" for n in range(GOLD, 2 * GOLD))
    names["file"] = project.gold_files.create(name="gold.csv", content=rows.encode()).pk
    addresses = {page: f"/projects/{project.pk}/{page.format(**names)}" for page in PAGES}
    for address in addresses.values():
        client.get(address)
    reports.build_wanted(project.pk)
    print(f"{size:,} tasks, {project.answers.count():,} simulated answers, {PEOPLE} people\n")
    print("| Page | Wall, ms | CPU, ms | Queries |\n|---|--:|--:|--:|")
    for page, address in addresses.items():
        print("| `{}` | {:.0f} | {:.0f} | {} |".format(page, *measure(client, address)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    size = parser.parse_args().tasks
    with tempfile.TemporaryDirectory() as folder:
        servers.data_dir_from(servers.crowdqc_database(), folder)
        os.environ.update(
            DJANGO_SETTINGS_MODULE="crowdqc_django.settings", LABEL_STUDIO_BASE_DATA_DIR=folder
        )
        django.setup()
        report(size)


if __name__ == "__main__":
    main()
