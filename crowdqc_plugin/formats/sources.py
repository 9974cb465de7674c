"""From a file, or from Label Studio's tasks, to votes. Every command starts here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats import limits
from crowdqc_plugin.formats.files import File, Progress
from crowdqc_plugin.formats.flat_exports import flat_tasks, is_flat_export
from crowdqc_plugin.formats.gold_files import gold_by_question
from crowdqc_plugin.formats.label_studio import Export, chosen, is_task, read_tasks
from crowdqc_plugin.formats.layouts import plain_table
from crowdqc_plugin.formats.names import IMPORTED
from crowdqc_plugin.formats.notes import Notes, listed
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.records import read_records, records_sheet
from crowdqc_plugin.formats.sheets import Sheet
from crowdqc_plugin.formats.tables import read_sheet
from crowdqc_plugin.formats.vendors import vendor_layout
from crowdqc_plugin.forms import Form
from crowdqc_plugin.votes import Question, Rows, collect_questions

__all__ = ["IMPORTED", "Dataset", "Question", "ReadOptions", "dataset_from_tasks", "read_dataset"]

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Dataset:
    """Its questions share one list of tasks and one of workers, and so their codes."""

    name: str
    layout: str
    questions: Mapping[str, Question]
    notes: Notes
    """What was left out and why."""
    form: Form | None = None
    """From Label Studio: the given config's form, or the one that the results imply."""
    skips: Mapping[Any, int] = field(default_factory=dict)
    """By worker."""
    previews: Mapping[Any, str] = field(default_factory=dict)
    """By task, the start of what it shows."""

    def only_question(self) -> Question:
        if len(self.questions) > 1:
            raise CrowdqcError(
                f"{self.name} has several questions ({listed(self.questions)}). "
                "Choose one with --question."
            )
        return next(iter(self.questions.values()))


def read_dataset(
    path: Path, options: ReadOptions = _DEFAULTS, progress: Progress | None = None
) -> Dataset:
    notes = Notes()
    file = File(str(path), path, options.encoding, notes, progress)
    config = _config(options, notes)
    content = read_content(file, options)
    if not isinstance(content, Sheet):
        export = read_tasks(file.name, content, config, options, notes)
        return _from_export(file.name, "Label Studio JSON", export, config, options, notes)
    if not content.height:
        raise CrowdqcError(f"{file.name} has no answers.")
    if is_flat_export(content) and not options.worker_column:
        tasks = flat_tasks(content, config, options, notes)
        export = read_tasks(file.name, tasks, config, options, notes)
        layout = "Label Studio JSON-MIN" if file.format == "json" else "Label Studio CSV"
        return _from_export(file.name, layout, export, config, options, notes)
    if vendor := vendor_layout(content):
        layout, found = vendor[0], vendor[1](content, options, notes)
    else:
        layout, found = plain_table(content, options, notes)
        found = chosen(file.name, found, options.questions)
    return Dataset(file.name, layout, _votes(file.name, found, config, options, notes), notes)


def dataset_from_tasks(
    tasks: Iterable[Mapping[str, Any]],
    config: str | None = None,
    options: ReadOptions = _DEFAULTS,
    name: str = "The project",
) -> Dataset:
    """From tasks as Label Studio exports them, taken once each. `config` is the XML itself."""
    notes = Notes()
    config = _config(options, notes) or config
    export = read_tasks(name, tasks, config, options, notes)
    return _from_export(name, "Label Studio JSON", export, config, options, notes)


def read_content(file: File, options: ReadOptions) -> Sheet | Iterable[dict[str, Any]]:
    """A table, or the tasks of a Label Studio JSON export, still unread."""
    if file.format != "json":
        return read_sheet(file, options)
    records = read_records(file)
    first = [next(records, {})]
    rest = chain(first, records)
    return rest if is_task(first[0]) else records_sheet(file.name, rest)


def _config(options: ReadOptions, notes: Notes) -> str | None:
    if options.config is None:
        return None
    file = File(str(options.config), options.config, None, notes)
    limits.refuse_past(limits.RECORD_BYTES, file.size, "bytes", file.name)
    with file.text() as text:
        return text.read()


def _from_export(
    name: str, layout: str, export: Export, config: str | None, options: ReadOptions, notes: Notes
) -> Dataset:
    for control, why in export.form.unscored.items():
        notes.warn(f"{control} is not scored. {why}")
    questions = _votes(name, export.questions, config, options, notes)
    return Dataset(name, layout, questions, notes, export.form, export.skips, export.previews)


def _votes(
    name: str, found: Mapping[str, Rows], config: str | None, options: ReadOptions, notes: Notes
) -> dict[str, Question]:
    if options.gold:
        gold = _gold(options.gold, found, config, options, notes)
        found = {
            q: replace(rows, gold=[*rows.gold, gold[q]]) if q in gold else rows
            for q, rows in found.items()
        }
    questions = collect_questions(found, notes, options.decimal)
    if options.gold and not any(question.gold for question in questions.values()):
        notes.warn(f"{options.gold} has no gold labels.")
    if not any(len(question.answers) for question in questions.values()):
        raise CrowdqcError(" ".join([f"{name} has no answers.", *notes.lines()[:2]]))
    return questions


def _gold(
    path: Path, found: Mapping[str, Rows], config: str | None, options: ReadOptions, notes: Notes
) -> dict[str, Sheet]:
    file = File(str(path), path, options.encoding, notes)
    content = read_content(file, replace(options, sheet=None))
    if isinstance(content, Sheet):
        kinds = {question: rows.kind for question, rows in found.items()}
        return gold_by_question(content, kinds, options) if content.height else {}
    own = Notes()
    asked = ReadOptions(kind=options.kind, task_column=options.task_column)
    known = read_tasks(file.name, content, config, asked, own).questions
    if own.problems:
        raise CrowdqcError(own.problems[0])
    if len(found) == len(known) == 1:
        known = dict(zip(found, known.values(), strict=True))
    if found.keys().isdisjoint(known):
        raise CrowdqcError(f"{file.name} answers {listed(known)}, and not {listed(found)}.")
    return {  # Labels of another kind are parsed again, and fit or are refused.
        q: replace(rows.answers, parsed=rows.kind.name == found[q].kind.name)
        for q, rows in known.items()
        if q in found
    }
