from pathlib import Path
from typing import Annotated

import typer

from crowdqc_plugin.formats.tables import read_table, write_table
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.report import report_on
from crowdqc_plugin.votes import collect_votes


def run(
    answers: Annotated[Path, typer.Argument(help="Rows of task, worker and label.")],
    kind: str = "choice",
    method: str = "auto",
    gold: Path | None = None,
    output: Path = Path("labels.csv"),
    annotators: Path | None = None,
) -> None:
    """Turn a file of answers into consensus labels and annotator trust."""
    question = kind_named(kind)(method=method)
    known = read_table(gold) if gold else None
    report = report_on(question, *collect_votes(question, read_table(answers), known))
    write_table(output, report.label_columns)
    if annotators:
        write_table(annotators, report.annotator_columns)
