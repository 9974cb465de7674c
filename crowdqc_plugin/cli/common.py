"""What the commands share: the reader's options, progress, notes and `--json`.

@with_reader_options
def run(answers: Path, options: ReadOptions, as_json: AsJson = False) -> None:
    dataset = load(answers, options)
"""

import gc
import inspect
import json
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from crowdqc_plugin.cli import tell
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.sources import Dataset, ReadOptions, read_dataset
from crowdqc_plugin.kinds import TAGS

QUIET_SECONDS = 2.0
"""Work that ends sooner shows no progress."""

AsJson = Annotated[bool, typer.Option("--json", help="Print a summary as JSON, for scripts.")]


def _option(kind: Any, flag: str, metavar: str | None, text: str, panel: str | None = None) -> Any:
    option = typer.Option(
        flag, metavar=metavar, help=text, rich_help_panel=panel, show_default=False
    )
    return Annotated[kind, option]


def _column(flag: str, text: str, kind: Any = str | None) -> Any:
    return _option(kind, flag, "NAME", text, "Columns, where the headers are not known")


def _reading(kind: Any, flag: str, metavar: str | None, text: str) -> Any:
    return _option(kind, flag, metavar, text, "Reading")


_SEVERAL = list[str] | None
_READER_OPTIONS = {
    "kind": _option(str | None, "--kind", "KIND", f"One of {', '.join(TAGS)}. Default: choice."),
    "method": _option(str, "--method", "NAME", "How to aggregate. Default: auto."),
    "tolerance": _option(float | None, "--tolerance", "N", "How far from gold still passes."),
    "gold": _option(Path | None, "--gold", "FILE", "Known answers: rows of task and label."),
    "questions": _option(_SEVERAL, "--question", "NAME", "Read only this one. May be repeated."),
    "task_column": _column("--task-column", "The task's id."),
    "worker_column": _column("--worker-column", "Who answered."),
    "label_columns": _column("--label-column", "The answer. Repeat it for several.", _SEVERAL),
    "annotator_columns": _column(
        "--annotator-column", "One person's answers in a wide table. Repeat it for each.", _SEVERAL
    ),
    "time_column": _column("--time-column", "When it was answered. A person's latest counts."),
    "gold_column": _column("--gold-column", "The known answer, beside the votes."),
    "config": _reading(Path | None, "--config", "FILE", "A Label Studio export's config (XML)."),
    "adopt_ground_truth": _reading(
        bool, "--adopt-ground-truth", None, "Use Label Studio's ground truth annotations as gold."
    ),
    "keep_rejected": _reading(bool, "--keep-rejected", None, "Count work that was rejected."),
    "sheet": _reading(str | None, "--sheet", "NAME", "The workbook's sheet."),
    "encoding": _reading(str | None, "--encoding", "NAME", "Such as cp1252. Default: detected."),
    "decimal": _reading(str | None, "--decimal", "MARK", "The decimal mark, a point or a comma."),
}


def with_reader_options(
    run: Callable[..., None], without: Collection[str] = ()
) -> Callable[..., None]:
    """Give a command a flag for each field of its parameter `options: ReadOptions`."""
    shared = {name: hint for name, hint in _READER_OPTIONS.items() if name not in without}

    @wraps(run)
    def command(**given: Any) -> None:
        chosen = {name: given.pop(name) for name in shared}
        fields: dict[str, Any] = {
            n: tuple(v) if isinstance(v, list) else v for n, v in chosen.items() if v is not None
        }
        if fields.get("decimal", ".") not in (".", ","):
            raise CrowdqcError("--decimal takes a point or a comma.")
        run(options=ReadOptions(**fields), **given)

    keyword, defaults = inspect.Parameter.KEYWORD_ONLY, ReadOptions()
    own = inspect.signature(run, eval_str=True).parameters.values()
    parameters = [
        parameter.replace(kind=keyword) for parameter in own if parameter.name != "options"
    ]
    for name, hint in shared.items():
        default = None if getattr(defaults, name) == () else getattr(defaults, name)
        parameters.append(inspect.Parameter(name, keyword, default=default, annotation=hint))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


@dataclass
class _Step:
    title: str
    done: int = 0
    total: int = 0

    def __call__(self, done: int, total: int) -> None:
        self.done, self.total = done, total

    def show_until(self, finished: threading.Event) -> None:
        """One line that is redrawn on a terminal, and a line now and then in a log."""
        live, waited, pause = sys.stderr.isatty(), 0.0, QUIET_SECONDS
        while not finished.wait(pause):
            waited += pause
            share = f" {self.done / self.total:.0%}" if self.total else ""
            line = f"{self.title}...{share} ({waited:.0f} s)"
            print(f"\r{line}\033[K" if live else line, end="" if live else "\n", file=sys.stderr)
            pause = 0.25 if live else 10
        if live and waited:
            print("\r\033[K", end="", file=sys.stderr)


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Shows long work on standard error. Call what it yields with how much is done, of how much."""
    step, finished = _Step(title), threading.Event()
    shower = threading.Thread(target=step.show_until, args=[finished], daemon=True)
    shower.start()
    try:
        yield step
    finally:
        finished.set()
        shower.join()


def load(path: Path, options: ReadOptions) -> Dataset:
    """Read a file with progress, and tell the user what was left out."""
    gc.set_threshold(100_000)  # By default the collector walks all that was read, again and again.
    with progress(f"Reading {path}") as advance:
        dataset = read_dataset(path, options, advance)
    tell(dataset.notes.lines())
    return dataset


def reading_summary(dataset: Dataset) -> dict[str, Any]:
    """The part of `--json` that is the same for every command."""
    return {
        "layout": dataset.layout,
        "left_out": dict(sorted(dataset.notes.left_out.items())),
        "problems": dataset.notes.problems,
        "warnings": dataset.notes.warnings,
    }


def print_json(summary: Mapping[str, Any]) -> None:
    print(json.dumps(summary, indent=2))


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any long work, an output that has no folder or would destroy another file."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.is_dir():
            raise CrowdqcError(f"Cannot write {path}: it is a folder.")
        if not path.parent.is_dir():
            raise CrowdqcError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.resolve() in taken or any(map(partial(_same_file, path), taken)):
            raise CrowdqcError(f"Cannot write {path}: this command already reads or writes it.")
        taken.add(path.resolve())


def _same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)
