"""Label Studio's tasks, from an export or its API, read one at a time."""

import math
import pickle
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np

from crowdqc_plugin.answers import Column, Label
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.inference import Inference
from crowdqc_plugin.formats.names import IMPORTED
from crowdqc_plugin.formats.notes import Notes, listed, shortened
from crowdqc_plugin.formats.numbers import timestamp
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.sheets import Sheet
from crowdqc_plugin.forms import Form, QuestionSettings
from crowdqc_plugin.kinds import TAGS, kind_named
from crowdqc_plugin.votes import Rows

_NUMBERS = ("seconds", "submitted", "changed", "serial")


class Annotation(NamedTuple):
    author: Any
    result: Any
    is_ground_truth: bool
    numbers: tuple[float, ...]


class Task(NamedTuple):
    id: Any
    data: Mapping[str, Any]
    annotations: list[Annotation]


@dataclass(frozen=True)
class Export:
    form: Form
    questions: dict[str, Rows]
    skips: Counter[Any]
    previews: dict[Any, str]


def is_task(record: Mapping[str, Any]) -> bool:
    untouched = isinstance(record.get("data"), dict) and record.keys() <= {
        "id",
        "data",
        "meta",
        "predictions",
    }
    return untouched or isinstance(record.get("annotations", record.get("completions")), list)


def read_tasks(
    name: str,
    tasks: Iterable[Mapping[str, Any]],
    config: str | None,
    options: ReadOptions,
    notes: Notes,
) -> Export:
    """Without a config the tasks wait in a temporary file until the results have shown one."""
    if (
        options.worker_column
        or options.annotator_columns
        or options.time_column
        or options.gold_column
    ):
        raise CrowdqcError(
            f"{name} is a Label Studio export, so of the options for columns it takes only "
            "--task-column and --label-column."
        )
    sifter = _Sifter(name, options, notes)
    sifted = (sifter.sift(number, task) for number, task in enumerate(tasks, 1))
    with tempfile.SpooledTemporaryFile(8 * 2**20) as spool:
        if config is None:
            config = _infer_config(sifted, spool, options, notes)
            sifted = (task for batch in _batches(spool) for task in batch)
        form = _form(name, config, options, notes)
        tally = _Tally(name, form, options, notes)
        for task in sifted:
            tally.add(task)
    return Export(form, tally.questions(sifter.skips), sifter.skips, sifter.previews)


def _infer_config(
    tasks: Iterator[Task], spool: IO[bytes], options: ReadOptions, notes: Notes
) -> str:
    inference = Inference(notes)

    def learnt(task: Task) -> Task:
        needs_data = [inference.learn(a.result, task.data) for a in task.annotations]
        return task if any(needs_data) else Task(task.id, {}, task.annotations)

    while batch := list(map(learnt, islice(tasks, 20))):
        pickle.dump(batch, spool)
    return inference.config(options.kind)


def _batches(spool: IO[bytes]) -> Iterator[list[Task]]:
    spool.seek(0)
    with suppress(EOFError):
        while True:
            yield pickle.load(spool)


def _form(name: str, config: str, options: ReadOptions, notes: Notes) -> Form:
    """`kind` picks the questions that are of it or, if none is, those that can be read as it."""
    form = Form.parse(config)
    asked = chosen(name, form.questions, options.questions or options.label_columns)
    if options.kind:
        kind_named(options.kind)
        able = {n: k for n, k in asked.items() if k.form_control.tag in TAGS[options.kind]}
        asked = {n: k for n, k in able.items() if k.name == options.kind} or able
    if not asked:
        reasons = "".join(f" {control}: {why}" for control, why in form.unscored.items())
        what = f"{options.kind} question" if options.kind else "answers that can be scored"
        raise CrowdqcError(f"{name} has no {what}.{reasons} {' '.join(notes.warnings)}".strip())
    kinds = {n: kind_named(options.kind or kind.name) for n, kind in asked.items()}
    able_to = {n for n, kind in kinds.items() if options.method in kind.methods} or set(kinds)
    settings = {
        n: QuestionSettings(k.name, options.method if n in able_to else "auto", options.tolerance)
        for n, k in kinds.items()
    }
    form = Form.parse(config, settings)
    return replace(form, questions={n: form.questions[n] for n in sorted(asked)})


def chosen(name: str, questions: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The questions that were asked for, or all."""
    if unknown := [q for q in names if q not in questions]:
        raise CrowdqcError(f"{name} has no question {unknown[0]}. It has {listed(questions)}.")
    return {q: questions[q] for q in names or questions}


class _Sifter:
    """Keeps of each task only the annotations that may be votes."""

    def __init__(self, name: str, options: ReadOptions, notes: Notes) -> None:
        self.name, self.field, self.notes = name, options.task_column, notes
        self.skips: Counter[Any] = Counter()
        self.previews: dict[Any, str] = {}

    def sift(self, number: int, task: Mapping[str, Any]) -> Task:
        data = task["data"] if isinstance(task.get("data"), dict) else {}
        given = task.get("annotations") or task.get("completions") or []
        if not isinstance(given, list) or not all(isinstance(a, dict) for a in given):
            raise CrowdqcError(f"{self.name}, record {number}: its annotations are not objects.")
        name = data.get(self.field) if self.field else task.get("id", number)
        if not isinstance(name, str | int | float):
            lacks = f"data field {self.field}" if self.field else "id"
            raise CrowdqcError(f"{self.name}, record {number}: this task has no {lacks}.")
        texts = (text[:200] for text in data.values() if isinstance(text, str))
        self.previews[name] = shortened(" | ".join(texts))
        if isinstance(task.get("drafts"), list):
            self.notes.leave_out("draft", len(task["drafts"]))
        return Task(name, data, [a for a in map(self._annotation, given) if a])

    def _annotation(self, given: Mapping[str, Any]) -> Annotation | None:
        person = given.get("completed_by")
        author = _author(person)
        if given.get("was_cancelled") or given.get("skipped"):
            self.skips[author] += 1
            self.notes.leave_out("skipped")
            return None
        made, changed = _time(given.get("created_at")), _time(given.get("updated_at"))
        editor = _id(given.get("updated_by"))
        # A script that submits for others is also the `updated_by`, but in the same moment.
        if editor not in (None, _id(person) or editor) and changed > made + 1:
            self.notes.leave_out("edited by someone else")
            return None
        numbers = (_float(given.get("lead_time")), made, changed, _float(given.get("id")))
        return Annotation(author, given.get("result"), bool(given.get("ground_truth")), numbers)


def _author(person: Any) -> Any:
    name = person.get("email") or person.get("id") if isinstance(person, dict) else person
    return name if isinstance(name, str | int | float) and name != "" else IMPORTED


def _id(person: Any) -> int | None:
    number = person.get("id") if isinstance(person, dict) else person
    return number if isinstance(number, int) else None


def _time(cell: Any) -> float:
    try:
        return timestamp(cell)
    except (ValueError, TypeError, OverflowError):
        return math.nan


def _float(cell: Any) -> float:
    try:
        return float(cell)
    except (ValueError, TypeError, OverflowError):
        return math.nan


class _Labels:
    """A growing column that also stores a repeated list of classes only once."""

    def __init__(self) -> None:
        self.codes = array("i")
        self.values: list[Label] = []
        self.known: dict[Any, int] = {None: -1}

    def add(self, label: Label) -> None:
        try:
            key = tuple(label) if isinstance(label, list) else label
            code = self.known.setdefault(key, len(self.values))
        except TypeError:  # Regions and the like cannot be hashed, and seldom repeat.
            code = len(self.values)
        if code == len(self.values):
            self.values.append(label)
        self.codes.append(code)

    def column(self) -> Column:
        return Column(np.array(self.codes, np.int32), self.values)


class _Tally:
    """A row for each annotation, held compactly."""

    def __init__(self, name: str, form: Form, options: ReadOptions, notes: Notes) -> None:
        self.name, self.form, self.notes = name, form, notes
        self.adopt = options.adopt_ground_truth
        self.tasks: dict[Any, int] = {}
        self.workers: dict[Any, int] = {}
        self.codes, self.numbers, self.flagged = array("i"), array("d"), array("b")
        self.labels = {question: _Labels() for question in form.questions}

    def add(self, task: Task) -> None:
        code = self.tasks.setdefault(task.id, len(self.tasks))
        for annotation in task.annotations:
            reading = self.form.read(annotation.result, task.data)
            for question, problem in reading.problems.items():
                self.notes.leave_out("malformed")
                where = f"{self.name}, task {task.id}, answer of {annotation.author} to {question}"
                self.notes.problem(f"{where}: {shortened(problem, 300)}")
            if not reading.labels:
                self.notes.leave_out("blank", not reading.problems)
                continue
            self.codes.append(code)
            self.codes.append(self.workers.setdefault(annotation.author, len(self.workers)))
            self.numbers.extend(annotation.numbers)
            self.flagged.append(annotation.is_ground_truth)
            for question, labels in self.labels.items():
                labels.add(reading.labels.get(question))

    def questions(self, skips: Iterable[Any]) -> dict[str, Rows]:
        task, worker = np.array(self.codes, np.int32).reshape(-1, 2).T
        rows, flagged = np.arange(len(task)), np.array(self.flagged, bool)
        numbers = np.array(self.numbers).reshape(-1, len(_NUMBERS)).T
        shared = {
            "task": Column(task, list(self.tasks)),
            "worker": Column(worker, [*self.workers, *(set(skips) - set(self.workers))]),
            **{
                name: Column(rows, values)  # type: ignore[arg-type]
                for name, values in zip(_NUMBERS, numbers, strict=True)
                if not np.isnan(values).all()
            },
        }
        if flagged.any() and not self.adopt:
            self.notes.warn(
                f"Annotations flagged as ground truth ({flagged.sum():,}) count as votes. "
                "To use them as gold, give --adopt-ground-truth."
            )
        found = {}
        for question, kind in self.form.questions.items():
            columns = shared | {"label": self.labels[question].column()}
            sheet = Sheet(self.name, columns, unit="annotation", parsed=True)
            votes = (
                {name: c.take(~flagged) for name, c in columns.items()} if self.adopt else columns
            )
            gold = [sheet.take(flagged)] if self.adopt else []
            found[question] = Rows(kind, replace(sheet, columns=votes), gold)
        return found
