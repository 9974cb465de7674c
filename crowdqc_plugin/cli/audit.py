"""`crowdqc audit`: one HTML report on the quality of a file or of a live project."""

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from crowdqc_plugin.audit.findings import Findings, study_of
from crowdqc_plugin.audit.page import Audit, render_page
from crowdqc_plugin.cli import tell
from crowdqc_plugin.cli.common import (
    AsJson,
    check_outputs,
    print_json,
    progress,
    reading_summary,
    with_reader_options,
)
from crowdqc_plugin.client import TOKEN_VARIABLE, Server, ServerUnavailable
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.sources import Dataset, ReadOptions, dataset_from_tasks, read_dataset
from crowdqc_plugin.formats.tables import read_table
from crowdqc_plugin.formats.writing import replacing
from crowdqc_plugin.insights.attributes import read_attributes
from crowdqc_plugin.insights.blocks import Target
from crowdqc_plugin.insights.study import Study

SERVER_UNAVAILABLE = 3


@dataclass(frozen=True)
class _Source:
    title: str
    origin: str
    dataset: Dataset
    names: Mapping[Any, str] = field(default_factory=dict)
    task_address: str | None = None
    """Where a task opens, once its id is appended."""

    def link(self, target: Target) -> str | None:
        tasks = target.get("tasks", [])
        return f"{self.task_address}{tasks[0]}" if self.task_address and len(tasks) == 1 else None


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@with_reader_options
def run(
    options: ReadOptions,
    export: Annotated[
        Path | None, typer.Argument(help="A Label Studio export, or any table of answers.")
    ] = None,
    url: Annotated[
        str | None, _option("ADDRESS", "A running Label Studio. It is only read.")
    ] = None,
    project: Annotated[int | None, _option("ID", "The number in the project's address.")] = None,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The report.")] = Path("report.html"),
    price: Annotated[float | None, _option("AMOUNT", "What one answer costs.")] = None,
    attributes: Annotated[
        Path | None, _option("FILE", "A row for each person: worker or email, then team and so on.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML report on the people, doubtful labels, agreement and work of a project.

    From a file:  crowdqc audit export.json --output report.html

    From a server:  crowdqc audit --url http://localhost:8080 --project 3

    A server needs a personal or legacy token in LABEL_STUDIO_API_KEY.

    Exit codes: 0 done, 2 bad input, token or project, 3 server unreachable or failing.
    """
    if price is not None and not 0 <= price < math.inf:
        raise CrowdqcError(f"--price must be 0 or more, not {price}.")
    check_outputs([output], [export, attributes, options.gold, options.config])
    # The small file comes first, so that a mistake in it shows before a long read.
    people = read_table(attributes) if attributes else None
    try:
        source = _read(export, url, project, options)
    except ServerUnavailable as error:
        tell([f"Error: {error}"])
        if as_json:
            print_json({"error": str(error)})
        raise typer.Exit(SERVER_UNAVAILABLE) from None
    notes = source.dataset.notes
    with progress("Fitting labels and trust"):
        study = replace(study_of(source.dataset), names=source.names, price=price)
    if people is not None:
        given = read_attributes(people, study.workers, study.names, notes, options.decimal)
        study = replace(study, attributes=given)
    _report(source, study, output, as_json)


def _report(source: _Source, study: Study, output: Path, as_json: bool) -> None:
    with progress("Analysing, and replaying with a budget"):
        findings = Findings.of(study)
        sections = findings.sections()
    notes = source.dataset.notes
    for warning in findings.warnings():
        notes.warn(warning)
    made = datetime.now(UTC).isoformat(timespec="seconds")
    page = render_page(
        Audit(source.title, source.origin, made, notes.lines(), sections), source.link
    )
    with replacing(output) as stream:
        stream.write(page)
    tell(notes.lines())
    if as_json:
        print_json({"report": str(output), **reading_summary(source.dataset), **findings.numbers()})
    else:
        points = [point["text"] for point in sections[0]["points"]]
        tell([sections[0]["finding"], *points, f"Wrote {output}."])


def _read(
    export: Path | None, url: str | None, project: int | None, options: ReadOptions
) -> _Source:
    if export is None and url is not None and project is not None:
        return _from_server(url, project, options)
    if export is None or url is not None or project is not None:
        raise CrowdqcError("Give either an export file, or both --url and --project.")
    with progress(f"Reading {export}") as advance:
        dataset = read_dataset(export, options, advance)
    return _Source(export.name, f"Read as: {dataset.layout}", dataset)


def _from_server(url: str, project_id: int, options: ReadOptions) -> _Source:
    server = Server(url, os.environ.get(TOKEN_VARIABLE, ""))
    with progress(f"Reading project {project_id}") as advance:
        project, names = server.project(project_id), server.emails()

        def tasks() -> Iterator[dict[str, Any]]:
            for done, task in enumerate(server.tasks(project_id), 1):
                advance(done, max(done, project.size))
                yield task

        dataset = dataset_from_tasks(tasks(), project.config, options, f"Project {project_id}")
    address = None if options.task_column else f"{server.url}/projects/{project_id}/data?task="
    return _Source(project.title, f"Project {project_id} at {server.url}", dataset, names, address)
