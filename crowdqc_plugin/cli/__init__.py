"""The `crowdqc` command. Each subcommand is a module with a function `run`."""

import json
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from crowdqc_plugin.errors import CrowdqcError

FAILED = 1
BAD_INPUT = 2

# Named, not imported, so that a command loads only its own module and never Django needlessly.
COMMANDS = {
    "demo": ("crowdqc_django.commands.demo", "Try crowdqc on a project with a simulated crowd."),
    "serve": ("crowdqc_django.commands.serve", "Run Label Studio with crowdqc."),
    "worker": ("crowdqc_django.commands.worker", "Run a background worker."),
    "scheduler": ("crowdqc_django.commands.scheduler", "Hand work to the workers, through Redis."),
    "migrate": ("crowdqc_django.commands.migrate", "Bring the database up to date."),
    "doctor": ("crowdqc_django.commands.doctor", "Check an installation."),
    "rebuild": ("crowdqc_django.commands.rebuild", "Work out a server's results afresh."),
    "detach": ("crowdqc_django.commands.detach", "Get a server ready for crowdqc's removal."),
    "aggregate": ("crowdqc_plugin.cli.aggregate", "Turn a file of answers into labels and trust."),
    "simulate": ("crowdqc_plugin.cli.simulate", "Replay answers to see what a budget would save."),
    "audit": ("crowdqc_plugin.cli.audit", "Write a quality report on an export or a project."),
    "map": ("crowdqc_plugin.cli.map", "Cluster and rank outputs from votes on pairs."),
    "vocabulary": ("crowdqc_plugin.cli.vocabulary", "Make a vocabulary test for translators."),
    "screen": ("crowdqc_plugin.cli.screen", "Rank translators from a vocabulary test."),
}


def main() -> None:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_crowdqc)
    asked = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
    for name, (module, summary) in COMMANDS.items():
        run = import_module(module).run if name == asked else lambda: None
        app.command(name, short_help=summary)(run)
    try:
        app(prog_name="crowdqc")
    except CrowdqcError as error:
        _fail(str(error), BAD_INPUT)
    except MemoryError:
        _fail("This machine does not have enough memory for so much data.", FAILED)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # Slow to import.

        print(f"crowdqc {version('crowdqc')}")
        raise typer.Exit


def _crowdqc(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Quality control for Label Studio.

    Example: crowdqc aggregate export.json --output labels.csv
    """


def _fail(message: str, code: int) -> NoReturn:
    tell(f"Error: {message}".split("\n"))
    if "--json" in sys.argv:
        print(json.dumps({"error": message}))
    raise SystemExit(code)


def tell(lines: Iterable[str]) -> None:
    """Print to standard error. Text from a file cannot steer the terminal."""
    for line in lines:
        print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), file=sys.stderr)
