"""The `crowdqc` command. Each subcommand is a module with a function `run`."""

import sys
from importlib import import_module

import typer

from crowdqc_plugin.errors import CrowdqcError

BAD_INPUT = 2

# Named, not imported, so that a command loads only its own module and never Django needlessly.
COMMANDS = {
    "demo": "crowdqc_django.commands.demo",
    "serve": "crowdqc_django.commands.serve",
    "worker": "crowdqc_django.commands.worker",
    "doctor": "crowdqc_django.commands.doctor",
    "rebuild": "crowdqc_django.commands.rebuild",
    "aggregate": "crowdqc_plugin.cli.aggregate",
    "simulate": "crowdqc_plugin.cli.simulate",
    "audit": "crowdqc_plugin.cli.audit",
}


def main() -> None:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(help="Quality control for Label Studio.")(lambda: None)
    for name in [name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS:
        app.command(name)(import_module(COMMANDS[name]).run)
    try:
        app(prog_name="crowdqc")
    except CrowdqcError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(BAD_INPUT) from None
