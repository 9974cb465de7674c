"""The labels that one cell of an uploaded gold file accepts. Nothing here guesses."""

import re
from typing import Any

from crowdqc_plugin.answers import Label
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.flat_exports import decoded_cell
from crowdqc_plugin.formats.labels import alternatives, parse_cell
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import listed, shortened
from crowdqc_plugin.kinds.base import Kind, TaskData

_OR = re.compile(r"\s+or\s+", re.IGNORECASE)
_LIST_MARKS = (r"\n", r"\|", ";", ",", r",?\s+(?:and|&|\+)\s+|,")


class AmbiguousCell(MalformedAnswer):
    """The cell names real classes, and can be read in more than one way."""


def accepted_labels(kind: Kind, cell: Any, data: TaskData) -> list[Label]:
    """The cell "A or B" accepts either. On a multi-select, "A, B" and "A and B" need both."""
    if kind.form_control.tag == "Choices":
        cell = decoded_cell(cell)
        cell = cell.get("choices", cell) if isinstance(cell, dict) else cell
        classes = _Classes(kind, data)
        if kind.name == "multichoice":
            return [_on_form(kind, names, data) for names in classes.sets(cell)]
        return [_on_form(kind, name, data) for name in classes.singles(cell)]

    def is_label(part: Any) -> bool:
        try:
            _on_form(kind, part, data)
        except MalformedAnswer:
            return False
        return True

    return [_on_form(kind, part, data) for part in alternatives(cell, is_label)]


def _on_form(kind: Kind, cell: Any, data: TaskData) -> Label:
    """The label as the form would read it back, which proves that an annotator can give it."""
    try:
        if kind.name == "pairwise" and str(cell).lower() in ("left", "right"):
            items = [kind.form_control.item({"selected": cell.lower()})]
        else:
            items = kind.write(parse_cell(kind, cell), data)
        label = kind.read(items, data)
    except MalformedAnswer:
        raise
    except (LookupError, TypeError, AttributeError, ValueError):
        label = None
    if label is None:
        raise MalformedAnswer(f"{shortened(str(cell), 60)!r} is no answer to this task.")
    return label


class _Classes:
    """A control's classes, by what the form shows or stores, in any case that leaves no doubt."""

    def __init__(self, kind: Kind, data: TaskData) -> None:
        control = kind.form_control
        self.options = control.options(data)
        self.spellings = [*control.aliases.items(), *zip(self.options, self.options, strict=True)]

    def like(self, cell: Any) -> list[str]:
        key = name_key(cell)
        exact = {name for spelt, name in self.spellings if name_key(spelt) == key}
        loose = {n for spelt, n in self.spellings if name_key(spelt).casefold() == key.casefold()}
        return sorted(exact or loose)

    def one(self, cell: Any) -> str:
        found, shown = self.like(cell), shortened(str(cell), 60)
        if len(found) > 1:
            raise AmbiguousCell(f"{shown!r} could be any of {listed(found)}.")
        if not found:
            raise MalformedAnswer(f"{shown!r} is not one of its classes ({listed(self.options)}).")
        return found[0]

    def split(self, cell: Any, *marks: str) -> list[Any]:
        """The cell's parts, by the first mark that leaves only classes; else the cell itself."""
        if isinstance(cell, list):
            return cell
        splits = (re.split(mark, str(cell), flags=re.IGNORECASE) for mark in marks)
        found = (parts for parts in ([cell], *splits) if all(map(self.like, parts)))
        return next(found, [cell])

    def singles(self, cell: Any) -> list[str]:
        marks = (_OR.pattern, rf",?{_OR.pattern}|,") if _OR.search(str(cell)) else (r"\n",)
        parts = self.split(cell, *marks)
        if len(parts) == 1 and len(self.split(parts[0], *_LIST_MARKS, "/")) > 1:
            raise AmbiguousCell(
                f"The question takes one class, and {cell!r} names several. "
                'If either is right, join them with "or".'
            )
        return list(map(self.one, parts))

    def sets(self, cell: Any) -> list[list[str]]:
        whole = self.split(cell, *_LIST_MARKS)
        if all(map(self.like, whole)):
            return [list(map(self.one, whole))]
        options = [self.split(part, *_LIST_MARKS) for part in _OR.split(str(cell))]
        mixed = len(options) > 1 and any(len(names) > 1 for names in options)
        if mixed or len(self.split(cell, "/")) > 1:
            raise AmbiguousCell(
                f"{cell!r} does not say which classes are needed together. "
                'Write "A and B" if both are needed, or "A or B" if either is right.'
            )
        return [list(map(self.one, names)) for names in options]
