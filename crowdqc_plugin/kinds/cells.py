"""Numbers and lists of names, from the cells of tables and the values of results."""

import re
from ast import literal_eval
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.base import Item

LARGEST = 1e100
_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,})|\d{4,},\d+)")
_BRACKETED_NAME = re.compile(r"\[[^\]\"',]*\]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def decoded(cell: Any, key: str) -> Any:
    """A cell as plain data: JSON text is read, and Label Studio's `{key: value}` is unwrapped."""
    if isinstance(cell, str):
        cell = cell.strip()
        if cell[:1] in ("[", "{"):
            cell = _from_text(cell)
    elif hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], dict):
        cell = cell[0]
    return cell[key] if isinstance(cell, dict) and key in cell else cell


def as_number(cell: Any) -> float:
    """A finite number. A comma is a decimal mark only where it cannot be grouping thousands."""
    if isinstance(cell, str):
        text = cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
        if not _NUMBER.fullmatch(text):
            doubt = " Its comma could mark decimals or thousands." if "," in text else ""
            raise MalformedAnswer(f"{cell!r} is not a number.{doubt}")
        cell = float(text)
    if isinstance(cell, bool) or not isinstance(cell, int | float) or not abs(cell) < LARGEST:
        raise MalformedAnswer(f"{cell!r} is not a usable number.")
    return cell if abs(cell) < 2**53 else float(cell)


def as_names(cell: Any, separator: str = "|") -> list[Any]:
    """A list of names, from a list, from text with separators, or from one name."""
    if isinstance(cell, str):
        return [name for part in cell.split(separator) if (name := part.strip())]
    names = list(cell) if isinstance(cell, list | tuple | set | frozenset) else [cell]
    for name in names:
        if not isinstance(name, str | int | float) or name != name or name == "":
            raise MalformedAnswer(f"{name!r} is not a name.")
    return names


def only_value(items: Sequence[Item], key: str) -> Any:
    """The value of a control that gives one result item, or None if it was left alone."""
    if len(items) > 1:
        raise MalformedAnswer(f"It takes one answer, and got {len(items)}.")
    value: Mapping[str, Any] | None = items[0]["value"] if items else None
    return None if value is None else value[key]


def _from_text(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    try:
        return literal_eval(text)  # What pandas writes for a list.
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        if _BRACKETED_NAME.match(text):
            return text
        raise MalformedAnswer(f"{text[:80]!r} looks like JSON, but is not valid.") from None
