"""`crowdqc aggregate`: from a file of answers to labels and annotator trust."""

import io
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import typer

from crowdqc_plugin.cli import tell
from crowdqc_plugin.cli.common import (
    AsJson,
    check_outputs,
    load,
    print_json,
    progress,
    reading_summary,
    with_reader_options,
)
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.sources import Dataset, ReadOptions
from crowdqc_plugin.formats.writing import replacing, style_of, write_stream
from crowdqc_plugin.report import Report, report_on_all
from crowdqc_plugin.results import Columns


@with_reader_options
def run(
    answers: Annotated[
        Path,
        typer.Argument(help="A Label Studio export, a vendor's results, or a table of answers."),
    ],
    options: ReadOptions,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The labels, as .csv or .jsonl. Default: print CSV."),
    ] = None,
    annotators: Annotated[
        Path | None, typer.Option(help="Each annotator's trust, as .csv or .jsonl.")
    ] = None,
    tables: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder for the method's other tables, as CSV."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Turn a file of answers into consensus labels and annotator trust.

    Example: crowdqc aggregate answers.csv --gold gold.csv --output labels.csv
    """
    styles = {path: style_of(path) for path in (output, annotators) if path}
    inputs = [answers, options.gold, options.config]
    check_outputs([output, annotators], inputs)
    if tables and not (tables if tables.exists() else tables.parent).is_dir():
        raise CrowdqcError(
            f"Cannot write tables to {tables}: it is a file, or its parent is missing."
        )
    dataset = load(answers, options)
    with progress("Fitting"):
        report = report_on_all(dataset.questions)
    tell(report.warnings)
    extra = _table_files(tables, report) if tables else {}
    check_outputs(extra, [*inputs, output, annotators])
    files = {output: report.label_columns, annotators: report.annotator_columns} | extra
    with progress("Writing"), ExitStack() as drafts:  # No file is replaced until all are written.
        for path, style in (styles | {path: style_of(path) for path in extra}).items():
            stream = drafts.enter_context(replacing(path))
            write_stream(stream, files[path], style)
            stream.flush()
    summary = _summary(dataset, report)
    if as_json:
        print_json(summary if output else summary | {"labels": _records(report.label_columns)})
        return
    if not output:
        if isinstance(sys.stdout, io.TextIOWrapper):  # The same bytes as in a file, in any locale.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        write_stream(sys.stdout, report.label_columns, "csv")
    tell([_in_words(summary)])


def _table_files(folder: Path, report: Report) -> dict[Path, Columns]:
    """A file for each table in `folder`, which is made if need be."""
    if not report.tables:
        tell([f"This kind of answer has no other tables, so nothing is written to {folder}."])
        return {}
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise CrowdqcError(f"Cannot make {folder}: {error.strerror}.") from error
    # A table's name may hold a question's, which is the user's text and no path.
    names = (quote(name.replace(": ", "."), safe="") for name in report.tables)
    return dict(zip((folder / f"{n}.csv" for n in names), report.tables.values(), strict=True))


def _summary(dataset: Dataset, report: Report) -> dict[str, Any]:
    questions = dataset.questions
    first = next(iter(questions.values())).answers
    statuses = Counter(filter(None, report.label_columns.get("status", ())))
    return {
        **reading_summary(dataset),
        "warnings": [*dataset.notes.warnings, *report.warnings],
        "questions": {name: question.kind.name for name, question in questions.items()},
        "tasks": len(first.tasks),
        "annotators": len(first.workers),
        "answers": sum(len(question.answers) for question in questions.values()),
        "gold": sum(len(question.gold) for question in questions.values()),
        "statuses": dict(sorted(statuses.items())),
    }


def _in_words(summary: dict[str, Any]) -> str:
    counts = ", ".join(f"{name} {summary[name]:,}" for name in ("answers", "tasks", "annotators"))
    statuses = ", ".join(f"{count:,} {name}" for name, count in summary["statuses"].items())
    return f"Read as {summary['layout']}: {counts}." + (f" Labels: {statuses}." if statuses else "")


def _records(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
