from importlib import import_module
from typing import Annotated

import typer

from crowdqc_django import conf
from crowdqc_django.commands.startup import DataDir, console, load_django


def run(
    data_dir: DataDir = None,
    concurrency: Annotated[int, typer.Option(min=1, help="Processes; keep two or more.")] = 2,
    scheduler: Annotated[bool, typer.Option(help="Also look for work that is due.")] = True,
) -> None:
    """Run a Celery worker that recomputes trust and labels.

    Example: CROWDQC_REDIS_URL=redis://127.0.0.1:6379/0 crowdqc worker
    """
    load_django(data_dir)
    console.print(
        f"crowdqc worker is running {'on Redis' if conf.redis_url() else 'with no broker'}."
    )
    start_worker(concurrency, scheduler)


def start_worker(concurrency: int = 2, scheduler: bool = True) -> None:
    # By name, because imports run from the workers to the app and never back.
    app = import_module("crowdqc_workers.app").app
    app.conf.crowdqc_scheduler = scheduler
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", f"--concurrency={concurrency}", *quiet])
