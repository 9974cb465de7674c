"""`crowdqc simulate`: what each policy and method would have made of answers with known truth."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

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
from crowdqc_plugin.formats.sources import ReadOptions
from crowdqc_plugin.formats.writing import replacing
from crowdqc_plugin.simulation import plot as plotting
from crowdqc_plugin.simulation.compare import Comparison, Point, compare


@partial(with_reader_options, without=("gold", "method"))
def run(
    answers: Annotated[
        Path, typer.Argument(help="An export or a table, with several answers a task.")
    ],
    options: ReadOptions,
    truth: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The right labels: rows of task and label.")
    ] = None,
    budget: Annotated[
        float, typer.Option(min=0.1, max=100, help="crowdqc's labels for each task, gold included.")
    ] = 3,
    overlap: Annotated[int, typer.Option(min=1, max=100, help="Majority vote's overlap.")] = 5,
    gold_tasks: Annotated[
        int | None,
        typer.Option(min=0, help="Known tasks to use as gold. Default: a tenth, 100 at most."),
    ] = None,
    seeds: Annotated[
        int | None,
        typer.Option(min=1, max=100, help="Replays to average. Default: up to 3."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Draw accuracy against cost.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Replay answers whose truth is known, to compare policies and methods for cost and accuracy.

    Example: crowdqc simulate answers.csv --truth truth.csv --plot cost.svg
    """
    if plot and plot.suffix.lower() != ".svg":
        raise CrowdqcError(f"Cannot write {plot}: end its name with .svg.")
    check_outputs([plot], [answers, truth, options.config])
    dataset = load(answers, replace(options, gold=truth))
    question = dataset.only_question()
    if not question.gold:
        raise CrowdqcError("There is no truth to score against. Give it with --truth FILE.")
    with progress("Replaying") as advance:
        found = compare(
            question.kind,
            question.answers,
            question.gold,
            budget,
            overlap,
            gold_tasks,
            seeds,
            advance,
        )
    if plot:
        with replacing(plot) as stream:
            stream.write(plotting.plot(found))
    if as_json:
        print_json(reading_summary(dataset) | asdict(found))
    else:
        print(_in_words(found))


def _in_words(found: Comparison) -> str:
    ours, theirs = found.crowdqc, found.baseline
    headline = [
        [f"crowdqc, budget of {ours.budget:g} a task", f"{ours.cost:.2f}", f"{ours.accuracy:.1%}"],
        [
            f"{found.baseline_name}, overlap {theirs.budget:g}",
            f"{theirs.cost:.2f}",
            f"{theirs.accuracy:.1%}",
        ],
    ]
    return "\n\n".join(
        [
            f"{found.tasks:,} {'sampled ' * found.sampled}tasks scored, and {found.gold} more used "
            f"as gold. Replays averaged: {found.seeds}.",
            _aligned([["", "Labels a task", "Accuracy"], *headline]),
            "Policies: accuracy for each budget, and the labels a task really bought"
            + f" (replays averaged: {found.policy_seeds})" * (found.policy_seeds < found.seeds),
            _curves("Budget", found.policies, lambda p: f"{p.accuracy:.1%} ({p.cost:.1f})"),
            "Methods: accuracy at a fixed overlap, with no gold",
            _curves("Overlap", found.methods, lambda p: f"{p.accuracy:.1%}"),
        ]
    )


def _curves(axis: str, curves: Mapping[str, Sequence[Point]], cell: Callable[[Point], str]) -> str:
    budgets = sorted({point.budget for curve in curves.values() for point in curve})
    rows = [[axis, *(f"{budget:g}" for budget in budgets)]]
    for name, curve in curves.items():
        cells = {point.budget: cell(point) for point in curve}
        rows.append([name, *(cells.get(budget, "-") for budget in budgets)])
    return _aligned(rows)


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    """Plain columns, which no terminal width folds or cuts short."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )
