"""Ids and class names: when two spellings are one name, and the order to list names in."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain
from os.path import commonprefix
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Ints

IMPORTED = "(imported)"
"""The one source that all annotations without an author vote as."""

_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]00?")
_FRACTION = re.compile(r"-?[0-9]+[.,][0-9]*[1-9][0-9]*")
_DIGITS = re.compile(r"[0-9]+")
_TRUTH_VALUES = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}


def name_key(value: Any) -> str:
    """The same text for 12, 12.0, "12" and " 12.0", and another for "012"."""
    if isinstance(value, list | dict | tuple):
        return json.dumps(value, sort_keys=True, default=str)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = unicodedata.normalize("NFC", str(value).strip())
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else _TRUTH_VALUES.get(text, text)


def name_keys(values: Sequence[Any]) -> Sequence[str]:
    """`name_key` of each, which for a million plain ids takes one look at them all."""
    types = set(map(type, values))
    if types == {int}:
        return list(map(str, values))
    if types == {str}:
        joined = "\n".join(["", *values, ""])
        if joined.isascii() and not _looks_unusual(joined):
            return values
    return list(map(name_key, values))


def _looks_unusual(lines: str) -> bool:
    marks = (".0\n", ",0\n", ".00\n", ",00\n", " \n", "\n ", "\n\n", "\t", "\r", *_TRUTH_VALUES)
    return any(mark in lines for mark in marks)


def spellings(values: Sequence[Any]) -> dict[str, Any]:
    """By key, the one spelling to show. Its choice never depends on the order of `values`."""
    keys = name_keys(values)
    shown = dict(zip(keys, values, strict=True))
    if keys is values or (len(shown) == len(values) and set(map(type, values)) == {int}):
        return shown
    # Beside "1.5", the name "1.0" is meant as written.
    fractions = any(map(_FRACTION.fullmatch, shown))
    shown = {}
    for key, value in zip(keys, values, strict=True):
        if isinstance(value, str):
            value = value.strip() if fractions or key in ("true", "false") else key
        shown[key] = min(shown[key], value, key=_plainest) if key in shown else value
    return shown


def _plainest(value: Any) -> tuple[bool, int, str]:
    return isinstance(value, str), len(str(value)), repr(value)


def register(
    main: Sequence[Sequence[Any]], others: Sequence[Sequence[Any]] = ()
) -> tuple[list[Any], list[Ints]]:
    """All names in natural order, and the codes of each list's values. `main` decides spelling."""
    distinct = list({id(values): values for values in main}.values())
    shown = spellings(distinct[0] if len(distinct) == 1 else list(chain(*distinct)))
    for key, name in spellings(list(chain(*others))).items():
        shown.setdefault(key, name)
    ordered = in_natural_order(shown)
    code = dict(zip(ordered, range(len(ordered)), strict=True)).__getitem__
    codes = [np.fromiter(map(code, name_keys(v)), np.int32, len(v)) for v in (*main, *others)]
    return list(map(shown.__getitem__, ordered)), list(codes)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """t2 before t10."""
    ordered = sorted(names)
    if len(set(map(len, ordered))) <= 1:
        return ordered  # Hashes and padded numbers.
    start = len(commonprefix([ordered[0], ordered[-1]]))
    if "".join([name[start:] for name in ordered]).isdigit():
        return sorted(ordered, key=len)
    return sorted(ordered, key=lambda name: _DIGITS.sub(lambda run: run[0].zfill(20), name))


def folded(header: str) -> str:
    """A header without its case, spaces and underscores."""
    return re.sub(r"[\s_-]+", "", header).casefold()
