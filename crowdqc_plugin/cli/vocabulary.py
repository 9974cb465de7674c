"""`crowdqc vocabulary`."""

from pathlib import Path
from typing import Annotated

import typer

from crowdqc_plugin.cli import tell
from crowdqc_plugin.cli.common import AsJson, check_outputs, print_json
from crowdqc_plugin.creative.vocabulary import vocabulary_test
from crowdqc_plugin.formats.tables import read_table, write_table


def run(
    sentences: Annotated[Path, typer.Argument(help="Source sentences: rows of task and text.")],
    size: Annotated[int, typer.Option(help="How many sentences to draw on.")] = 12,
    each: Annotated[int, typer.Option(help="How many words to take from each.")] = 4,
    output: Annotated[Path, typer.Option(help="Rows of task and word.")] = Path("vocabulary.csv"),
    as_json: AsJson = False,
) -> None:
    """Make a vocabulary test for translators from the source sentences."""
    check_outputs([output], [sentences])
    test = vocabulary_test(read_table(sentences), size, each)
    write_table(output, test)
    tell([f"Wrote {output}. Words: {len(test['word'])}."])
    if as_json:
        print_json({"words": len(test["word"])})
