import os
import secrets
import time
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Annotated

import httpx
import typer

from crowdqc_django.commands import processes, serve
from crowdqc_django.commands.startup import console
from crowdqc_plugin.simulation.crowd import Habit, SampleProject, crowd_of
from crowdqc_plugin.simulation.member import Member
from crowdqc_plugin.simulation.samples import sample_for, translation

LEAD, ANNOTATOR = "lead@example.com", "annotator@example.com"
CROWD = crowd_of(["careful", "careful", "careful", "careful", "sloppy", "biased", "guessing"])
# Tasks and gold for each kind.
SIZES = {"choice": (200, 40), "spans": (60, 25), "boxes": (60, 25)}

_LEFT_FOR_THE_VISITOR = 15
_SECONDS_BETWEEN_ANSWERS = 0.15
_OWN_SERVER = ("CROWDQC_REDIS_URL", "DATABASE_NAME", "LABEL_STUDIO_DATABASE_NAME")


def run(
    data_dir: Annotated[Path, typer.Option(help="Where the demo keeps its data.")] = Path(
        "crowdqc-demo"
    ),
    port: serve.Port = 8080,
) -> None:
    """Run Label Studio with crowdqc, sample projects and a simulated crowd at work.

    Example: crowdqc demo --port 8081
    """
    # Never on a real server's database or broker, whatever this shell has set.
    for name in _OWN_SERVER:
        os.environ.pop(name, None)
    os.environ["LABEL_STUDIO_DJANGO_DB"] = "sqlite"
    listener = processes.listen("127.0.0.1", port)
    console.print("Loading Label Studio...")
    serve.prepare(data_dir)
    from crowdqc_django.host import accounts

    url, password = processes.address(listener), _password(data_dir)
    for email in (LEAD, ANNOTATOR, *CROWD):
        accounts.ensure_user(email, password, superuser=email == LEAD)
    processes.run_until_stopped(listener, 2, lambda: _play(url, password))


def _password(data_dir: Path) -> str:
    file = data_dir / "demo-password"
    if not file.exists():
        file.touch(mode=0o600)
        file.write_text(secrets.token_hex(6))
    return file.read_text()


def _play(url: str, password: str) -> None:
    # The server goes away under the crowd at Ctrl-C.
    with suppress(httpx.TransportError):
        lead = Member(url).sign_in(LEAD, password)
        projects = [
            SampleProject(
                lead,
                kind,
                f"{sample_for(kind).title} (simulated crowd)",
                tasks,
                gold,
                budget=5 * tasks,
                price="0.04",
                currency="USD",
            )
            for kind, (tasks, gold) in SIZES.items()
        ]
        crowd = {Member(url).sign_in(email, password): habit for email, habit in CROWD.items()}
        creative = translation.set_up(lead, list(crowd)[:4])
        console.print(
            f"\nThe crowdqc demo is running at {url}\n"
            f"  Lead:       {LEAD}  {password}\n"
            f"  Annotator:  {ANNOTATOR}  {password}\n"
            f"As the lead, watch the simulated crowd at {url}/projects/{projects[0].id}/quality/\n"
            "As the annotator, open a project and label it. Ctrl-C stops the demo."
        )
        _work(projects, creative, crowd)
        console.print("The simulated crowd has finished, and left the last tasks for you.")


def _work(
    projects: list[SampleProject], creative: translation.Translation, crowd: dict[Member, Habit]
) -> None:
    rng = Random(0)
    while projects:
        creative.work(rng)
        for project in list(projects):
            visits = []
            for member, habit in crowd.items():
                visits.append(project.visit(member, habit, rng))
                time.sleep(_SECONDS_BETWEEN_ANSWERS)
            stalled = not any(visits) and not project.lead.quality(project.id)["pending"]
            if stalled or project.open_tasks() <= _LEFT_FOR_THE_VISITOR:
                projects.remove(project)
