"""Ids and class names: when two spellings are one name, and the order to list names in."""

import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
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
# Full-width letters and digits, no-break spaces, and marks that do not show.
_LOOKALIKES = {0xFF01 + n: 0x21 + n for n in range(94)} | {0xA0: 32, 0x200B: None, 0xFEFF: None}
_TRUTH_VALUES = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}


def name_key(value: Any) -> str:
    """The same text for 12, 12.0, "12" and " 12.0", and another for "012"."""
    if isinstance(value, list | dict | tuple):
        return json.dumps(value, sort_keys=True, default=str)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = str(value).strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_LOOKALIKES).strip()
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
            value = unicodedata.normalize("NFC", value.strip())
            value = key if not fractions and _WHOLE.fullmatch(value) else value
        shown[key] = min(shown[key], value, key=_plainest) if key in shown else value
    return shown


def _plainest(value: Any) -> tuple[bool, int, str]:
    return isinstance(value, str), len(ascii(value)), repr(value)


def register(
    main: Sequence[Sequence[Any]], others: Sequence[Sequence[Any]] = ()
) -> tuple[list[Any], list[Ints]]:
    """All names in natural order, and the codes of each list's values. `main` decides spelling."""
    lists = (*main, *others)
    if set(map(type, chain(*lists))) == {int}:
        with suppress(OverflowError):
            numbers, ranks = np.unique(np.fromiter(chain(*lists), np.int64), return_inverse=True)
            ends = np.cumsum(list(map(len, lists)))
            return numbers.tolist(), list(np.split(ranks.astype(np.int32), ends[:-1]))
    shared = all(values is main[0] for values in main)
    first = main[0] if shared else list(chain(*main))
    shown = spellings(first)
    in_place = shared and len(shown) == len(first)  # No two of its values are one name.
    for key, name in spellings(list(chain(*others))).items():
        shown.setdefault(key, name)
    order = natural_order(list(shown))
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    sought = others if in_place else lists
    place = dict(zip(shown, range(len(shown)), strict=True)) if sought else {}
    codes: list[Ints] = [rank[: len(first)]] * len(main) if in_place else []
    codes += [rank[np.fromiter(map(place.__getitem__, name_keys(v)), int)] for v in sought]
    names = list(map(list(shown.values()).__getitem__, order.tolist()))
    if float in set(map(type, names)):
        names = [int(n) if isinstance(n, float) and n.is_integer() else n for n in names]
    return names, codes


def natural_order(names: Sequence[str]) -> Ints:
    """The indices that put t2 before t10."""
    stem = len(commonprefix(names).rstrip("0123456789"))
    tails = [name[stem:] for name in names]
    lengths, joined = np.fromiter(map(len, tails), int), "".join(tails)
    if joined.isascii() and joined.isdigit() and 0 < lengths.min() <= lengths.max() < 19:
        return np.asarray(np.lexsort((lengths, np.fromiter(map(int, tails), np.int64))))
    keys = tails  # Hashes, which are all of one length, are quicker to sort as they are.
    if len(tails) and lengths.min() < lengths.max():
        keys = [f"{_DIGITS.sub(lambda run: run[0].zfill(20), tail)}\0{tail}" for tail in tails]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), int)


def folded(header: str) -> str:
    """A header without its case, spaces and underscores."""
    return re.sub(r"[\s_-]+", "", header).casefold()
