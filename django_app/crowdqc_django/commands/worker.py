from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from crowdqc_django import conf
from crowdqc_django.commands.startup import DataDir, console, load_django
from crowdqc_django.operations import logs
from crowdqc_plugin.errors import CrowdqcError

AliveFile = Annotated[
    Path | None,
    typer.Option(help="Touch this file every few seconds while the database and broker answer."),
]


def run(
    data_dir: DataDir = None,
    concurrency: Annotated[int, typer.Option(min=1, help="Processes; keep two or more.")] = 2,
    scheduler: Annotated[bool, typer.Option(help="Also look for work that is due.")] = True,
    alive_file: AliveFile = None,
) -> None:
    """Run a Celery worker that recomputes trust and labels.

    Example: CROWDQC_REDIS_URL=redis://127.0.0.1:6379/0 crowdqc worker
    """
    if not (scheduler or conf.redis_url()):
        raise CrowdqcError("--no-scheduler needs CROWDQC_REDIS_URL, or no work could arrive.")
    load_worker(data_dir, alive_file)
    console.print(
        f"crowdqc worker is running {'on Redis' if conf.redis_url() else 'with no broker'}."
    )
    start_worker(concurrency, scheduler)


def load_worker(data_dir: Path | None, alive_file: Path | None) -> Any:
    """The workers' module, set up for a process of its own."""
    if alive_file and not alive_file.parent.is_dir():
        raise CrowdqcError(f"Cannot write {alive_file}: there is no folder {alive_file.parent}.")
    load_django(data_dir)
    logs.show_jobs()
    _workers().app.conf.crowdqc_alive_file = alive_file
    return _workers()


def start_worker(concurrency: int = 2, scheduler: bool = True) -> None:
    app = _workers().app
    app.conf.crowdqc_scheduler = scheduler
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", f"--concurrency={concurrency}", *quiet])


def _workers() -> Any:
    # By name, because imports run from the workers to the app and never back.
    return import_module("crowdqc_workers.app")
