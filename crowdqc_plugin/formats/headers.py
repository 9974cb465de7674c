"""The headers that crowdqc knows, and which row of a file is its header."""

import re
from collections.abc import Sequence
from statistics import median_low
from typing import Any

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.names import folded
from crowdqc_plugin.formats.notes import listed
from crowdqc_plugin.formats.sheets import Sheet

ROWS_SEARCHED = 50

# For each role, groups of folded headers. The first group that the file has decides.
ROLES: dict[str, tuple[str, ...]] = {
    "task": (
        "task",
        "taskid",
        "item itemid unit unitid questionid exampleid instanceid docid documentid imageid hitid",
        "id",
        "question example instance document image file filename url",
    ),
    "worker": (
        "worker",
        "workerid",
        "annotator annotatorid rater raterid performer labeler labeller coder judge contributor",
        "user userid username email",
    ),
    "label": (
        "label",
        "labels answer response annotation judgment judgement vote",
        "class category choice rating grade",
    ),
    "gold": (
        "gold goldlabel goldanswer golden truth truelabel groundtruth correctanswer correctlabel",
    ),
    "explanation": (
        "explanation reason hint hint:text rationale why",
        "note notes comment remarks",
    ),
    "confidence": ("confidence",),
    "seconds": ("seconds", "leadtime worktimeinseconds"),
    "started": ("started", "startedat starttime"),
    "submitted": ("submitted", "submittedat submittime timestamp createdat"),
}
_KNOWN = {name for groups in ROLES.values() for group in groups for name in group.split()}
_VENDOR = re.compile(r"(input|answer)\.\S|(input|output|golden|assignment):\S")


def column_for(sheet: Sheet, role: str, named: str | None = None) -> str | None:
    """The header that plays `role`: the one named, or else the one that is known to."""
    if named:
        return sheet.require(named)
    found = candidates(sheet, role)
    if len(found) > 1:
        raise CrowdqcError(
            f"{sheet.name}: any of {listed(found)} could be the {role} column. "
            f"Name it with --{role}-column."
        )
    return sheet.find(found[0]) if found else None


def candidates(sheet: Sheet, role: str) -> list[str]:
    for group in ROLES[role]:
        if found := [header for header in sheet if folded(header) in group.split()]:
            return found
    return []


def could_be(header: str, role: str) -> bool:
    return any(folded(header) in group.split() for group in ROLES[role])


def known_headers(row: Sequence[Any], named: Sequence[str]) -> int:
    """How many cells look like headers, up to the three that leave no doubt."""
    cells = {folded(cell) for cell in row if isinstance(cell, str) and len(cell) < 200}
    wanted = _KNOWN | set(map(folded, named))
    return min(3, sum(cell in wanted or bool(_VENDOR.match(cell)) for cell in cells))


def header_row(rows: Sequence[Sequence[Any]], named: Sequence[str]) -> int:
    """The first row with the most known headers, or else the first as full as a typical row."""
    known = [known_headers(row, named) for row in rows]
    if max(known, default=0) >= 2:
        return known.index(max(known))
    # The first cell counts even if blank, as it is above a data frame's index.
    widths = [bool(row) + sum(bool(str(cell).strip()) for cell in row[1:]) for row in rows]
    typical = median_low([width for width in widths if width > 1] or [1])
    full = [index for index, width in enumerate(widths) if width >= typical]
    if not full:
        return 0
    # "Exported on, 3 May" is as full as a header of two columns, but names none that we know.
    return next((i for i in full[:2] if known[i]), full[0]) if typical == 2 else full[0]
