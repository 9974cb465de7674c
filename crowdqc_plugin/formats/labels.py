"""From the cells of a table to canonical labels, spelt alike in the answers and the gold."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Column, Label
from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer
from crowdqc_plugin.formats.names import name_key, spellings
from crowdqc_plugin.formats.notes import Notes, listed, shortened
from crowdqc_plugin.formats.numbers import with_decimal_points
from crowdqc_plugin.formats.sheets import Sheet, combined
from crowdqc_plugin.kinds.base import Kind

NUMERIC_KINDS = ("number", "rating", "grades")
# Kinds whose cells are names, and kinds whose labels are lists of names.
_NAME_KINDS = ("choice", "pairwise", "comparisons", "grades")
_LIST_KINDS = ("multichoice", "hierarchy", "ranking")
_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
_EITHER = re.compile(r"\s+or\s+|\n", re.IGNORECASE)


@dataclass(frozen=True)
class Parsed:
    """A label for each row. A cell that is blank or malformed has none."""

    labels: Column
    faults: Column
    """Why a row's cell is malformed."""


def parse_labels(
    kind: Kind, answers: Sheet, gold: Sequence[Sheet], notes: Notes, decimal: str | None
) -> list[Parsed]:
    """The labels of the answers, and then those of each gold sheet."""
    sheets = [answers, *gold]
    fixed = kind.control.options() if kind.control else []
    if kind.name in NUMERIC_KINDS:
        sheets = [
            s if s.parsed else _with(s, label=with_decimal_points(s, "label", decimal))
            for s in sheets
        ]
    if kind.name in _NAME_KINDS:
        sheets = _spelt_alike(sheets, kind.columns, fixed, notes)
    parsed = [_parsed(kind, sheet) for sheet in sheets]
    if kind.name in _LIST_KINDS:
        before = [_with(s, label=p.labels) for s, p in zip(sheets, parsed, strict=True)]
        for index, sheet in enumerate(_spelt_alike(before, ["label"], fixed, notes)):
            if sheet["label"] is not before[index]["label"]:  # A new spelling may sort otherwise.
                parsed[index] = replace(parsed[index], labels=_parsed(kind, sheet).labels)
    return parsed


def parse_cell(kind: Kind, cell: Any) -> Label:
    """`kind.parse`, with nothing but `MalformedAnswer` to catch."""
    if isinstance(cell, str) and cell in _SPREADSHEET_ERRORS:
        raise MalformedAnswer(f"{cell} is a spreadsheet's error, and no answer.")
    try:
        return kind.parse(cell)
    except CrowdqcError as error:
        raise MalformedAnswer(shortened(str(error), 300)) from error
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError):
        raise MalformedAnswer(f"It does not have the shape of a {kind.name} answer.") from None


def alternatives(cell: Any, is_label: Callable[[Any], bool]) -> list[Any]:
    """The parts of a gold cell that says "A or B" or lists its accepted labels, or the cell."""
    parts = _EITHER.split(cell) if isinstance(cell, str) else cell
    if isinstance(parts, list) and parts and not is_label(cell) and all(map(is_label, parts)):
        return parts
    return [cell]


def one_label_a_row(kind: Kind, gold: Sheet, answers: Sheet) -> Sheet:
    """The gold sheet with a row for each accepted label."""
    if gold.parsed or len(kind.columns) > 1:
        return gold
    named = kind.name == "choice"
    known = [*answers["label"].values, *(kind.control.options() if kind.control else ())]
    classes = {name_key(name).casefold() for name in known} if named else set()

    def is_label(cell: Any) -> bool:
        try:
            parse_cell(kind, cell)
        except MalformedAnswer:
            return False
        spelt_out = named and isinstance(cell, str) and _EITHER.search(cell)
        return not spelt_out or name_key(cell).casefold() in classes

    column = gold["label"]
    lookup = [*(alternatives(cell, is_label) for cell in column.values), [None]]
    parts = [lookup[code] for code in column.codes.tolist()]
    rows = np.repeat(np.arange(len(parts)), np.fromiter(map(len, parts), int))
    return _with(gold.take(rows), label=Column.of(cell for part in parts for cell in part))


def _with(sheet: Sheet, **columns: Column) -> Sheet:
    return replace(sheet, columns={**sheet, **columns})


def _parsed(kind: Kind, sheet: Sheet) -> Parsed:
    if sheet.parsed:
        return Parsed(sheet["label"], Column(np.full(sheet.height, -1, np.int32), []))
    cells = sheet["label"]
    several = len(kind.columns) > 1 and all(name in sheet for name in kind.columns)
    if several:  # Gold may give such a kind's label alone.
        rows = combined([sheet[name] for name in kind.columns])
        records = [dict(zip(kind.columns, row, strict=True)) for row in rows.values]
        cells = Column(rows.codes, records)
    labels: list[Label] = [None] * len(cells.values)
    faults: list[str | None] = [None] * len(cells.values)
    for code, cell in enumerate(cells.values):
        try:
            if not several or _is_complete(cell):
                labels[code] = parse_cell(kind, cell)
        except MalformedAnswer as error:
            faults[code] = str(error)
    return Parsed(cells.recoded(labels), cells.recoded(faults))


def _is_complete(record: dict[str, Any]) -> bool:
    missing = [name for name, cell in record.items() if cell is None]
    if missing and "label" not in missing:
        raise MalformedAnswer(f"It has no {' and no '.join(missing)}.")
    return not missing


def _spelt_alike(
    sheets: Sequence[Sheet], names: Sequence[str], fixed: Sequence[Any], notes: Notes
) -> list[Sheet]:
    """The config and the answers decide the spelling. Gold may differ from them in case too."""
    used = [_names_in(s[name].values for name in names if name in s) for s in sheets]
    exact = [*fixed, *(used[0] if sheets[0].parsed else ())]
    shown = spellings(used[0]) | {name_key(name): name for name in exact}
    by_case: dict[str, list[Any]] = {}
    for key in sorted(shown):
        by_case.setdefault(key.casefold(), []).append(shown[key])
    _warn_of_twins(sheets[0].name, shown, notes)
    unseen = spellings([name for some in used[1:] for name in some])
    strangers = []
    for key in sorted(unseen.keys() - shown.keys()):
        like = by_case.get(key.casefold(), [])
        shown[key] = like[0] if len(like) == 1 else unseen[key]
        strangers += [key] * (len(like) != 1)
    if strangers:
        notes.warn(f"The gold has labels that no answer has: {listed(strangers)}.")
    spelt = [{name: shown[name_key(name)] for name in some} for some in used]
    if sheets[0].parsed:
        spelt[0] = {}
    return [_respelt(sheet, names, new) for sheet, new in zip(sheets, spelt, strict=True)]


def _warn_of_twins(where: str, keys: Iterable[str], notes: Notes) -> None:
    """`Cat` beside `cat` may be a slip, or may be two classes, as `A` and `a` can be."""
    alike: dict[str, list[str]] = {}
    for key in sorted(keys):
        alike.setdefault(key.casefold().rstrip("."), []).append(key)
    if twins := next((same for same in alike.values() if len(same) > 1), None):
        shown = listed(map(repr, twins))
        notes.warn(f"{where}: {shown} count as different classes. If not, spell them alike.")


def _names_in(columns: Iterable[Sequence[Any]]) -> list[Any]:
    def leaves(cells: Iterable[Any]) -> Iterator[Any]:
        for cell in cells:
            if isinstance(cell, list | dict):
                yield from leaves(cell.values() if isinstance(cell, dict) else cell)
            elif cell is not None:
                yield cell

    return list(dict.fromkeys(leaves(cell for values in columns for cell in values)))


def _respelt(sheet: Sheet, names: Sequence[str], spelling: dict[Any, Any]) -> Sheet:
    def respell(cell: Any) -> Any:
        if isinstance(cell, dict):
            return {key: respell(part) for key, part in cell.items()}
        return list(map(respell, cell)) if isinstance(cell, list) else spelling.get(cell, cell)

    if all(old == new and type(old) is type(new) for old, new in spelling.items()):
        return sheet
    columns = {name: sheet[name] for name in names if name in sheet}
    return _with(sheet, **{n: c.recoded(map(respell, c.values)) for n, c in columns.items()})
