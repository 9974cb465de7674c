"""`crowdqc map`."""

from pathlib import Path
from typing import Annotated

import typer

from crowdqc_plugin.cli import tell
from crowdqc_plugin.cli.common import AsJson, check_outputs, print_json
from crowdqc_plugin.creative.drawing import draw_map
from crowdqc_plugin.creative.similarity import similarity_map
from crowdqc_plugin.formats.tables import read_table, write_table
from crowdqc_plugin.formats.writing import replacing


def run(
    votes: Annotated[Path, typer.Argument(help="Rows of left, right, and similar or label.")],
    task: Annotated[str | None, typer.Option(help="Which task, if there are several.")] = None,
    clusters: Annotated[int | None, typer.Option(help="Default: what fits the votes.")] = None,
    output: Annotated[Path, typer.Option(help="A row for each output.")] = Path("map.csv"),
    svg: Annotated[Path | None, typer.Option(help="Also draw the map.")] = None,
    as_json: AsJson = False,
) -> None:
    """Cluster and rank outputs from votes on which are alike and which is better."""
    check_outputs([output, svg], [votes])
    found = similarity_map(read_table(votes), task, clusters)
    if svg:
        picture = draw_map(found.columns)
        with replacing(svg) as stream:
            stream.write(picture)
    write_table(output, found.columns)
    outputs, groups = len(found.columns["output"]), len(set(found.columns.get("cluster", ())))
    tell([*found.warnings, f"Wrote {output}. Outputs: {outputs}. Clusters: {groups}."])
    if as_json:
        print_json({"outputs": outputs, "clusters": groups, "warnings": found.warnings})
