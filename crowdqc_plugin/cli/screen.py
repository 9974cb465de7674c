"""`crowdqc screen`."""

from pathlib import Path
from typing import Annotated

import typer

from crowdqc_plugin.cli import tell
from crowdqc_plugin.cli.common import AsJson, check_outputs, print_json
from crowdqc_plugin.creative.screening import PASS_LEVEL, screen_translators
from crowdqc_plugin.formats.tables import read_table, write_table


def run(
    reports: Annotated[Path, typer.Argument(help="Rows of task, worker, word and label (known?).")],
    sentences: Annotated[Path, typer.Option(help="Source sentences: rows of task and text.")],
    grades: Annotated[
        Path | None, typer.Option(help="Rows of task, worker and label (acceptable?).")
    ] = None,
    level: Annotated[
        float, typer.Option(help="The share of sentences that one must handle, to pass.")
    ] = PASS_LEVEL,
    output: Annotated[Path, typer.Option(help="The ranking.")] = Path("translators.csv"),
    predict: Annotated[Path | None, typer.Option(help="New rows of task and text.")] = None,
    predictions: Annotated[Path, typer.Option(help="With --predict: who can handle each.")] = Path(
        "predictions.csv"
    ),
    as_json: AsJson = False,
) -> None:
    """Rank translators from a vocabulary test, and say who passes."""
    check_outputs([output, predictions if predict else None], [reports, sentences, grades, predict])
    graded = read_table(grades) if grades else None
    screening = screen_translators(read_table(sentences), read_table(reports), graded)
    ranking = screening.ranking(level)
    if predict:
        write_table(predictions, screening.predict(read_table(predict)))
    write_table(output, ranking)
    people, passed = len(ranking["worker"]), sum(ranking["passed"])
    tell([*screening.warnings, f"Wrote {output}. {passed} of {people} passed."])
    if as_json:
        print_json({"translators": people, "passed": passed, "warnings": screening.warnings})
