"""Loading Django for a command, and bringing the database up to date."""

import io
import logging
import os
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress

from crowdqc_django import conf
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
    if data_dir:
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise CrowdqcError(f"Cannot use {data_dir} for data: {error.strerror}.") from error
        os.environ["LABEL_STUDIO_BASE_DATA_DIR"] = str(data_dir.resolve())
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdqc_django.settings")
    # Label Studio logs at debug level while it loads, unless logging is already set up.
    logging.basicConfig(level=logging.WARNING)
    import django

    django.setup()


def migrate() -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    steps = len(executor.migration_plan(executor.loader.graph.leaf_nodes()))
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
