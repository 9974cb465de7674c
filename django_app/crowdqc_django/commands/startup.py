"""Loading Django for a command, and bringing the database up to date."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress

from crowdqc_django import conf
from crowdqc_django.operations import broker, logs
from crowdqc_plugin.errors import CrowdqcError

console = Console(highlight=False, markup=False, soft_wrap=True)

DataDir = Annotated[
    Path | None,
    typer.Option(
        help="Where the SQLite database and uploads live.", show_default="Label Studio's own"
    ),
]


def load_django(data_dir: Path | None) -> None:
    conf.validate()
    broker.validate()
    if data_dir:
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise CrowdqcError(f"Cannot use {data_dir} for data: {error.strerror}.") from error
        os.environ["LABEL_STUDIO_BASE_DATA_DIR"] = str(data_dir.resolve())
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdqc_django.settings")
    logs.quieten_loading()
    import django
    from django.apps import apps

    from crowdqc_django.operations.findings import Fault, Misfit

    try:
        django.setup()
    except ImportError as error:
        raise Misfit([Fault.HOOK.found(f"Label Studio cannot be loaded: {error}.")]) from error
    if not apps.is_installed("crowdqc_django"):
        module = os.environ["DJANGO_SETTINGS_MODULE"]
        raise Misfit([Fault.NO_GATE.found(f"The settings in {module} do not install crowdqc.")])


@contextmanager
def database_faults_explained() -> Iterator[None]:
    from django.db import OperationalError

    from crowdqc_django.operations.findings import database_fault, describe

    try:
        yield
    except OperationalError as error:
        raise CrowdqcError(describe(database_fault(error))) from error


def migrate() -> None:
    from django.core.management import call_command

    from crowdqc_django.operations.diagnosis import missing_migrations

    with database_faults_explained():
        steps = len(missing_migrations())
    if not steps:
        return
    console.print(f"Preparing the database: {steps} steps. The first time takes about a minute.")
    with Progress(console=console, transient=True) as progress:
        call_command("migrate", interactive=False, skip_checks=True, stdout=_Steps(progress, steps))


class _Steps(io.StringIO):
    """Counts the migrations as Django announces them."""

    def __init__(self, progress: Progress, total: int) -> None:
        super().__init__()
        self.progress, self.total, self.done = progress, total, 0
        self.bar = progress.add_task("Migrating", total=total)

    def write(self, text: str) -> Any:
        if "Applying" in text:
            self.done += 1
            self.progress.advance(self.bar)
            if not console.is_terminal and self.done % 25 == 0:
                console.print(f"  {self.done} of {self.total}")
        return len(text)
