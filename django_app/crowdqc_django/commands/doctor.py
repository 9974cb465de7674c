import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crowdqc_django.commands.startup import DataDir, console, load_django
from crowdqc_plugin.cli import FAILED

if TYPE_CHECKING:
    from django.core.checks import CheckMessage


def run(
    data_dir: DataDir = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Check Label Studio, the database, the broker and the workers, and say how to fix each fault.

    Give it the server's environment.
    Exit codes: 0 no error (warnings aside), 1 an error, 2 a bad setting.

    Example: crowdqc doctor --data-dir data --json
    """
    from crowdqc_django.operations.findings import describe

    findings = _examine(data_dir)
    healthy = not any(finding.is_serious() for finding in findings)
    if as_json:
        print(json.dumps({"ok": healthy, "findings": list(map(_as_json, findings))}, indent=2))
    else:
        fine = "All is well: Label Studio fits, the database is up to date and a worker is running."
        console.print("\n".join(map(describe, findings)) or fine)
    raise typer.Exit(0 if healthy else FAILED)


def _examine(data_dir: Path | None) -> list["CheckMessage"]:
    from django.core.checks import run_checks

    from crowdqc_django.operations.findings import Misfit

    try:
        load_django(data_dir)
    except Misfit as misfit:
        return misfit.findings
    findings = run_checks(tags=["crowdqc"], include_deployment_checks=True)
    return [finding for finding in findings if not finding.is_silenced()]


def _as_json(finding: "CheckMessage") -> dict[str, str | None]:
    level = "error" if finding.is_serious() else "warning"
    return {"id": finding.id, "level": level, "problem": finding.msg, "fix": finding.hint}
