import time
from typing import Annotated

import typer

from crowdqc_django.commands.startup import (
    DataDir,
    console,
    database_faults_explained,
    load_django,
)
from crowdqc_plugin.errors import CrowdqcError


def run(
    data_dir: DataDir = None,
    project: Annotated[
        list[int] | None,
        typer.Option(
            min=1, max=2**31 - 1, help="A project's id. May be repeated.", show_default="all"
        ),
    ] = None,
) -> None:
    """Read every annotation again and work out labels and trust from nothing.

    Gold, pay, pauses, decisions and history are kept, and people can go on labelling.

    Example: crowdqc rebuild --data-dir data --project 3
    """
    load_django(data_dir)
    with database_faults_explained():
        chosen = _choose(project or [])
        for project_id in chosen:
            _rebuild(project_id)
    if not chosen:
        console.print("No project uses crowdqc, so there is nothing to rebuild.")


def _choose(asked: list[int]) -> list[int]:
    from crowdqc_django.models import Mode, Project
    from crowdqc_django.operations.diagnosis import missing_migrations

    if missing_migrations():
        raise CrowdqcError("The database is not up to date. Run `crowdqc migrate` first.")
    followed = set(Project.objects.exclude(mode=Mode.OFF).values_list("pk", flat=True))
    if unknown := set(asked) - followed:
        raise CrowdqcError(f"Project {min(unknown)} does not exist, or its mode is off.")
    return sorted(set(asked) or followed)


def _rebuild(project_id: int) -> None:
    from crowdqc_django.models import Task
    from crowdqc_django.operations.rebuilding import rebuild
    from crowdqc_plugin.cli.common import progress

    started = time.monotonic()
    with progress(f"Rebuilding project {project_id}") as advance:
        rebuild(project_id, advance)
    count = Task.objects.filter(project_id=project_id, host_id__isnull=False).count()
    seconds = time.monotonic() - started
    console.print(f"Rebuilt project {project_id}: {count:,} tasks in {seconds:.1f} s.")
