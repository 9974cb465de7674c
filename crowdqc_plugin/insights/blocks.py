"""Sections and their parts, as plain JSON of bounded size."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any, Literal, NotRequired, TypedDict

from crowdqc_plugin.answers import Ints
from crowdqc_plugin.formats.notes import shortened
from crowdqc_plugin.insights.study import Question, Study

MOST_LINKED_TASKS = 100
LONGEST_TEXT = 160


class Target(TypedDict, total=False):
    """What stands behind a number."""

    worker: Any
    tasks: list[Any]
    """The ids of the first `MOST_LINKED_TASKS`."""
    count: int
    """How many tasks there are in all."""
    question: str
    statuses: list[str]


class Cell(TypedDict):
    text: str
    target: NotRequired[Target]
    tone: NotRequired[str]
    """`good`, `warn`, `bad` or `muted`, which shows the text as a badge."""
    shade: NotRequired[int]
    """From 0 to 5, in a heat map."""
    interval: NotRequired[list[float]]
    """Low, middle and high, from 0 to 1."""


class Figure(TypedDict):
    label: str
    value: Cell
    note: str


class Table(TypedDict):
    caption: str
    columns: list[str]
    rows: list[list[Cell]]
    words: list[int]
    """The columns that hold words. The others hold numbers."""
    note: str


class Series(TypedDict):
    name: str
    values: list[Any]
    tone: str
    dashed: bool


ChartType = Literal["line", "bar", "curve", "scatter", "timeline"]
Unit = Literal["number", "percent", "time"]


class Chart(TypedDict):
    """A line or bar has a value for each label, a curve or scatter has [x, y] points, and a
    timeline has [start, end, place in labels]."""

    type: ChartType
    title: str
    alt: str
    x: str
    y: str
    units: list[Unit]
    labels: list[str]
    series: list[Series]


class Section(TypedDict):
    key: str
    """The analysis. With `question`, it is unique."""
    topic: str
    question: str | None
    title: str
    about: str
    finding: str
    """When `empty`, what the analysis needs."""
    empty: bool
    points: list[Cell]
    figures: list[Figure]
    charts: list[Chart]
    tables: list[Table]


@dataclass(frozen=True)
class Heading:
    """What stays the same in a section, whatever the data."""

    key: str
    topic: str
    title: str
    about: str

    def found(self, finding: str, **parts: Any) -> Section:
        """`parts` are `points`, `figures`, `charts` and `tables`."""
        return Section(
            key=self.key,
            topic=self.topic,
            question=None,
            title=self.title,
            about=self.about,
            finding=finding,
            empty=False,
            points=parts.get("points", []),
            figures=parts.get("figures", []),
            charts=parts.get("charts", []),
            tables=parts.get("tables", []),
        )

    def empty(self, needs: str) -> Section:
        return self.found(needs) | {"empty": True}


def clip(text: Any, longest: int = LONGEST_TEXT) -> str:
    return shortened(str(text), longest)


def quoted(question: Question, label: Any) -> str:
    return f"“{clip(question.kind.describe(label), 60)}”"


def person(study: Study, worker: int) -> Cell:
    return Cell(text=clip(study.name(worker)), target={"worker": study.workers[worker]})


def tasks_cell(study: Study, text: str, tasks: Ints | Sequence[int]) -> Cell:
    if not len(tasks):
        return Cell(text=text)
    ids = [study.tasks[task] for task in tasks[:MOST_LINKED_TASKS]]
    return Cell(text=text, target={"tasks": ids, "count": len(tasks)})


def figure(label: str, value: Cell | str, note: str = "") -> Figure:
    return Figure(label=label, value=_cell(value), note=note)


def table(
    caption: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Cell | str]],
    words: Sequence[int] = (0,),
    note: str = "",
) -> Table:
    cells = [[_cell(value) for value in row] for row in rows]
    names = [clip(name, 40) for name in columns]
    return Table(caption=clip(caption), columns=names, rows=cells, words=list(words), note=note)


def series(name: str, values: Iterable[Any], tone: str = "accent", dashed: bool = False) -> Series:
    return Series(name=clip(name, 60), values=[_plain(v) for v in values], tone=tone, dashed=dashed)


def chart(
    shape: ChartType,
    title: str,
    alt: str,
    axes: tuple[str, str],
    drawn: Sequence[Series],
    labels: Iterable[Any] = (),
    units: tuple[Unit, Unit] = ("number", "number"),
) -> Chart:
    return Chart(
        type=shape,
        title=title,
        alt=alt,
        x=axes[0],
        y=axes[1],
        units=list(units),
        labels=[clip(label, 40) for label in labels],
        series=list(drawn),
    )


def _cell(value: Cell | str) -> Cell:
    return Cell(text=clip(value)) if isinstance(value, str) else value


def _plain(value: Any) -> Any:
    if hasattr(value, "__len__"):
        return [_plain(part) for part in value]
    return round(float(value), 4) if isfinite(value) else None
