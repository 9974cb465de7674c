"""The result files of Mechanical Turk, Toloka and CrowdFlower (Appen)."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from crowdqc_plugin.answers import Column, Flags
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.layouts import extra_columns, gold_rows, kind_from, varies_within
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import Notes, listed
from crowdqc_plugin.formats.numbers import timestamp
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.records import records_sheet
from crowdqc_plugin.formats.sheets import Sheet, combined, stacked
from crowdqc_plugin.votes import Rows

Roles: TypeAlias = dict[str, str | Column | None]
Layout: TypeAlias = Callable[[Sheet, ReadOptions, Notes], dict[str, Rows]]

_NUMBERED = re.compile(r"(.*\D)(\d+)")


def vendor_layout(sheet: Sheet) -> tuple[str, Layout] | None:
    if sheet.find("HITId") and sheet.find("WorkerId") and sheet.starting("Answer."):
        return "MTurk batch results", _mturk
    if sheet.starting("OUTPUT:") and (sheet.starting("INPUT:") or sheet.starting("ASSIGNMENT:")):
        return "Toloka results", _toloka
    if all(sheet.starting(name) for name in ("_unit_id", "_worker_id")):
        return "CrowdFlower report", _crowdflower
    return None


def _mturk(sheet: Sheet, options: ReadOptions, notes: Notes) -> dict[str, Rows]:
    roles: Roles = {
        "task": sheet.require(options.task_column or "HITId"),
        "worker": sheet.require(options.worker_column or "WorkerId"),
        "started": sheet.find("AcceptTime"),
        "submitted": sheet.find("SubmitTime"),
        "seconds": sheet.find("WorkTimeInSeconds"),
    }
    rejected = _holds(sheet, "AssignmentStatus", "rejected")
    sheet = _with_checkboxes_joined(_with_task_answers_spread(sheet))
    fields = _fields(sheet, "Answer.")
    numbered = [_NUMBERED.fullmatch(field) for field in fields]
    stems = {match and match[1] for match in numbered}
    if len(fields) > 1 and len(stems) == 1 and all(stems) and not _named(options):
        items = {match[2]: fields[match[0]] for match in numbered if match}
        sheet, rejected = _item_by_item(sheet, roles, items), np.tile(rejected, len(items))
        fields, roles = {"label": "label"}, {name: name for name in sheet}
    found = {}
    for name, header in _answer_fields(sheet, fields, options).items():
        found[name] = _rows(sheet, roles | {"label": header}, rejected, "|", options, notes)
    return found


def _toloka(sheet: Sheet, options: ReadOptions, notes: Notes) -> dict[str, Rows]:
    worker = options.worker_column or "ASSIGNMENT:worker_id"
    if sheet.starting("CONFIDENCE:") and not sheet.find(worker):
        raise CrowdqcError(
            f"{sheet.name} holds Toloka's aggregated labels. Download the results themselves, "
            "with the column ASSIGNMENT:worker_id."
        )
    task = sheet.require(options.task_column) if options.task_column else None
    # The times are those of a page of tasks, so they give no duration for one.
    roles: Roles = {
        "task": task or sheet.find("ASSIGNMENT:task_id") or toloka_inputs(sheet),
        "worker": sheet.require(worker),
        "submitted": sheet.find("ASSIGNMENT:submitted") or sheet.find("ASSIGNMENT:started"),
    }
    rejected = _holds(sheet, "ASSIGNMENT:status", "rejected")
    found = {}
    for name, header in _answer_fields(sheet, _fields(sheet, "OUTPUT:"), options).items():
        gold = sheet.find(f"GOLDEN:{name}")
        found[name] = _rows(sheet, roles | {"label": header}, rejected, None, options, notes, gold)
    return found


def toloka_inputs(sheet: Sheet) -> Column:
    """Without an id, a task is known by what it shows."""
    headers = sorted(sheet.starting("INPUT:")) or [sheet.require("ASSIGNMENT:task_id")]
    rows = combined([sheet[header] for header in headers])
    return rows.recoded(" | ".join(str(c) for c in row if c is not None) for row in rows.values)


def _crowdflower(sheet: Sheet, options: ReadOptions, notes: Notes) -> dict[str, Rows]:
    task = sheet.require(options.task_column or "_unit_id")
    roles: Roles = {
        "task": task,
        "worker": sheet.require(options.worker_column or "_worker_id"),
        "started": _month_first(sheet, "_started_at"),
        "submitted": _month_first(sheet, "_created_at"),
    }
    own = [h for h in sheet if not re.match(r"_|.*_gold(_reason)?$", h, re.IGNORECASE)]
    fields = [h for h in own if sheet.find(f"{h}_gold") or varies_within(sheet[h], sheet[task])]
    tainted, retired = _holds(sheet, "_tainted", "true"), _holds(sheet, "_golden", "false")
    found = {}
    for name, header in _answer_fields(sheet, {h: h for h in fields or own}, options).items():
        gold = None
        if known := sheet.find(f"{name}_gold"):
            gold = Column(np.where(retired, -1, sheet[known].codes), sheet[known].values)
        found[name] = _rows(sheet, roles | {"label": header}, tainted, "\n", options, notes, gold)
    return found


def _month_first(sheet: Sheet, name: str) -> Column | None:
    def read(cell: Any) -> Any:
        try:
            return timestamp(cell)
        except (ValueError, TypeError):
            return cell

    header = sheet.find(name)
    return sheet[header].recoded(map(read, sheet[header].values)) if header else None


def _rows(
    sheet: Sheet,
    roles: Roles,
    rejected: Flags,
    separator: str | None,
    options: ReadOptions,
    notes: Notes,
    gold: str | Column | None = None,
) -> Rows:
    """`separator` stands between the choices of a multi-select."""

    def listing(cell: Any) -> Any:
        return cell.split(separator) if separator and isinstance(cell, str) else cell

    cells = sheet.select(roles)["label"].values
    several = any(isinstance(listing(c), list) and len(listing(c)) > 1 for c in cells)
    kind = kind_from(options, "multichoice" if several else "choice")

    def selected(label: str | Column | None) -> Sheet:
        part = sheet.select({**roles, **extra_columns(sheet, kind), "label": label})
        column = part["label"]
        if kind.name == "multichoice":
            column = column.recoded(map(listing, column.values))
        return replace(part, columns={**part, "label": column})

    answers = selected(roles["label"])
    if rejected.any() and not options.keep_rejected:
        notes.leave_out("rejected", np.count_nonzero(rejected))
        kept = answers.take(~rejected)  # A task with nothing but rejected work is still a task.
        answers = replace(kept, columns={**kept, "task": answers["task"].take(~rejected)})
    gold = sheet.require(options.gold_column) if options.gold_column else gold
    return Rows(kind, answers, [] if gold is None else [gold_rows(selected(gold))])


def _holds(sheet: Sheet, name: str, word: str) -> Flags:
    header = sheet.find(name)
    if header is None:
        return np.zeros(sheet.height, bool)
    flags = [str(cell).casefold() == word for cell in sheet[header].values]
    return np.array([*flags, False])[sheet[header].codes]


def _fields(sheet: Sheet, prefix: str) -> dict[str, str]:
    return {header[len(prefix) :]: header for header in sheet.starting(prefix)}


def _named(options: ReadOptions) -> Sequence[str]:
    return (*options.label_columns, *options.questions)


def _answer_fields(sheet: Sheet, fields: Mapping[str, str], options: ReadOptions) -> dict[str, str]:
    """The fields that were named, or the only one that holds anything."""
    if _named(options):
        headers = [fields.get(name) or sheet.require(name) for name in _named(options)]
        field_of = {header: field for field, header in fields.items()}
        return {field_of.get(header, header): header for header in headers}
    used = {field: header for field, header in fields.items() if sheet[header].values} or fields
    if len(used) != 1:
        raise CrowdqcError(
            f"{sheet.name}: any of {listed(used.values() or sheet)} could hold the answers. "
            "Name each one to read with --label-column."
        )
    return dict(used)


def _with_task_answers_spread(sheet: Sheet) -> Sheet:
    """The JSON of `Answer.taskAnswers` as the dotted columns that MTurk otherwise gives."""
    header = sheet.find("Answer.taskAnswers")
    if header is None:
        return sheet
    column, records = sheet[header], []
    for code, cell in enumerate(column.values):
        try:
            (form,) = json.loads(cell) if isinstance(cell, str) else cell
            records.append({"": True, **dict(_leaves("Answer", dict(form)))})
        except (ValueError, TypeError, RecursionError):
            where = sheet.where_value(header, code)
            raise CrowdqcError(f"{where}: it is not a JSON list of one object.") from None
    spread = {n: column.recoded(c.cells()) for n, c in records_sheet(sheet.name, records).items()}
    columns = {n: c for n, c in {**sheet, **spread}.items() if n not in ("", header)}
    return replace(sheet, columns=columns)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _leaves(f"{name}.{key}", part)
    else:
        yield name, value


def _with_checkboxes_joined(sheet: Sheet) -> Sheet:
    """One column for a group of true-or-false ones, such as `Answer.cat.on` and `Answer.dog.on`."""
    groups: dict[str, dict[str, str]] = {}
    for header in sheet.starting("Answer."):
        if header.count(".") > 1 and set(map(name_key, sheet[header].values)) <= {"true", "false"}:
            group, _, option = header.removesuffix(".on").rpartition(".")
            groups.setdefault(group if "." in group else "Answer.choices", {})[option] = header
    columns = dict(sheet)
    for group, headers in ((g, h) for g, h in groups.items() if len(h) > 1):
        rows = combined([columns.pop(header) for header in headers.values()])
        ticked = [
            [option for option, cell in zip(headers, row, strict=True) if name_key(cell) == "true"]
            for row in rows.values
        ]
        single = all(len(some) <= 1 for some in ticked)
        columns[group] = rows.recoded(("".join(t) or None) if single else t for t in ticked)
    return replace(sheet, columns=columns)


def _item_by_item(sheet: Sheet, roles: Roles, items: Mapping[str, str]) -> Sheet:
    """A row for each item of a HIT that asks about several. Its duration is no item's own."""
    shared = sheet.select({role: roles[role] for role in ("task", "worker", "submitted")})
    hits = shared["task"]
    tasks = [hits.recoded(f"{hit}/{number}" for hit in hits.values) for number in items]
    rows = shared.take(np.tile(np.arange(sheet.height), len(items)))
    label = stacked([sheet[header] for header in items.values()])
    source = Column(np.repeat(np.arange(len(items)), sheet.height), list(items.values()))
    columns = {**rows, "task": stacked(tasks), "label": label}
    return replace(rows, columns=columns, headers={**rows.headers, "label": source})
