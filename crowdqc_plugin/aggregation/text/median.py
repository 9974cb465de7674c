"""The text with the least weighted edit distance to a task's answers (Kohonen 1985)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from crowdqc_plugin.aggregation.text.alignment import Line

# These bounds keep the work on one task constant.
_MOST_ANSWERS = 15
_MOST_WORDS = 60


def central_line(lines: Sequence[Line], weights: Sequence[float]) -> Line:
    """The answer that is closest to all the others."""
    if len(lines) < 2:
        return lines[0] if lines else ()
    lines, weights = _best_backed(lines, weights)
    return _closest(lines, lines, weights)


def median_line(start: Line, lines: Sequence[Line], weights: Sequence[float]) -> Line:
    """Take one word at a time from the answers, for as long as that brings `start` closer."""
    lines, weights = _best_backed(lines, weights)
    sources = [line for line in lines if len(line) <= _MOST_WORDS]
    while len(start) <= _MOST_WORDS:
        edited = {
            start[:here]
            + line[there : there + (edit != "delete")]
            + start[here + (edit != "insert") :]
            for line in sources
            for edit, here, there in _edits(start, line)
        }
        closest = _closest([start, *sorted(edited - {()})], lines, weights)
        if closest == start:
            break
        start = closest
    return start


def _edits(start: Line, line: Line) -> list[tuple[str, int, int]]:
    return [(edit.tag, edit.src_pos, edit.dest_pos) for edit in Levenshtein.editops(start, line)]


def _best_backed(lines: Sequence[Line], weights: Sequence[float]) -> tuple[list[Line], list[float]]:
    support: dict[Line, float] = defaultdict(float)
    for line, weight in zip(lines, weights, strict=True):
        support[line] += weight
    ranked = sorted(support, key=lambda line: (-round(support[line], 9), -len(line), line))
    return ranked[:_MOST_ANSWERS], [support[line] for line in ranked[:_MOST_ANSWERS]]


def _closest(candidates: Sequence[Line], lines: Sequence[Line], weights: Sequence[float]) -> Line:
    cost = cdist(candidates, lines, scorer=Levenshtein.distance) @ np.array(weights)
    return candidates[int(cost.round(9).argmin())]
