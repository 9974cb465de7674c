"""Each person's trust, and the classes that they get wrong."""

from collections import Counter

import numpy as np

from crowdqc_plugin.answers import Label
from crowdqc_plugin.insights import wording
from crowdqc_plugin.insights.blocks import (
    Cell,
    Heading,
    Section,
    Table,
    clip,
    person,
    quoted,
    table,
    tasks_cell,
)
from crowdqc_plugin.insights.classes import confusion_matrix
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.wording import UNKNOWN, count, duration, number, percent
from crowdqc_plugin.kinds.rating import Rating

PEOPLE = Heading(
    "people",
    "people",
    "Who is accurate",
    "Trust is a person's estimated accuracy, from gold and from agreement with others, with the "
    "range that it likely lies in. At risk means clearly below the rest of this crowd. Unproven "
    "means too little evidence, and is no verdict.",
)
CONFUSION = Heading(
    "confusion",
    "people",
    "What people get wrong",
    "Each row is a right label, from gold or from the consensus, and each column is what the "
    "person answered. The diagonal holds the answers that equal the label.",
)
MOST_CLASSES, MOST_MATRICES = 12, 4
_NEEDS = "Judging a person takes more gold, or more tasks in common with others."
_BADGES = {
    "at_risk": Cell(text="At risk", tone="bad"),
    "paused": Cell(text="Paused", tone="warn"),
    "trusted": Cell(text="Trusted", tone="good"),
    "unproven": Cell(text="Unproven", tone="muted"),
}
Matrix = dict[tuple[Label, Label], list[int]]


def people(study: Study) -> Section:
    ranked = _weakest_first(study)
    if not ranked:
        return PEOPLE.empty("People appear here once they have answered.")
    columns = ["Person", "Status", "Trust", "Likely range", "Answers", "Gold passed", "Median time"]
    rows = [_row(study, worker) for worker in ranked[: study.most_rows]]
    known = [i for i in range(len(columns)) if any(row[i] != UNKNOWN for row in rows)]
    note = f"The first {len(rows):,} of {len(ranked):,} people." if len(rows) < len(ranked) else ""
    listing = table(
        "People at risk first, then by trust",
        [columns[i] for i in known],
        ([row[i] for i in known] for row in rows),
        words=(0, 1),
        note=note,
    )
    tally = Counter(study.standings[worker] for worker in ranked)
    parts = ", ".join(f"{tally[s]:,} {s.replace('_', ' ')}" for s in _BADGES if tally[s])
    rated = study.trust.mean[study.trust.proven]
    typical = f"The typical trust is {percent(float(np.median(rated)))}." if len(rated) else _NEEDS
    return PEOPLE.found(f"{wording.people(len(ranked))}: {parts}. {typical}", tables=[listing])


def confusions(study: Study, question: Question) -> Section | None:
    """The matrices of the rated people who made the most mistakes."""
    if not question.has_classes:
        return None
    tally = question.assessment.evidence
    mistakes = (tally.gold_seen + tally.compared - tally.gold_passed - tally.credit).round(6)
    order = np.lexsort((-mistakes, ~study.trust.at_risk))
    chosen = order[(study.trust.proven & (mistakes >= 1))[order]][:MOST_MATRICES].tolist()
    matrices = {w: confusion_matrix(question.answers, question.reference, w) for w in chosen}
    matrices = {worker: matrix for worker, matrix in matrices.items() if matrix}
    if not matrices:
        return CONFUSION.empty("No rated person has made a mistake that the answers can show.")
    first = next(iter(matrices))
    return CONFUSION.found(
        f"These people are at risk or made the most mistakes. "
        f"{_habit(study, question, first, matrices[first])}",
        tables=[_heat_map(study, question, w, matrix) for w, matrix in matrices.items()],
    )


def own_confusion(study: Study, question: Question, worker: int) -> Section:
    matrix = confusion_matrix(question.answers, question.reference, worker)
    if not matrix:
        return CONFUSION.empty(_NEEDS)
    heat_map = _heat_map(study, question, worker, matrix)
    return CONFUSION.found(_habit(study, question, worker, matrix), tables=[heat_map])


def _weakest_first(study: Study) -> list[int]:
    rank = np.array([list(_BADGES).index(status) for status in study.standings])
    order = np.lexsort((-study.counts, np.where(study.trust.proven, study.trust.mean, 1), rank))
    ranked: list[int] = order[study.counts[order] > 0].tolist()
    return ranked


def _row(study: Study, worker: int) -> list[Cell | str]:
    trust, tally = study.trust, study.evidence
    low, mean, high = (round(float(v[worker]), 4) for v in (trust.low, trust.mean, trust.high))
    likely = Cell(text=f"{percent(low)} to {percent(high)}", interval=[low, mean, high])
    passed, seen = tally.gold_passed[worker], tally.gold_seen[worker]
    rated: list[Cell | str] = [percent(mean), likely] if trust.proven[worker] else [UNKNOWN] * 2
    return [
        person(study, worker),
        _BADGES[study.standings[worker]].copy(),
        *rated,
        number(study.counts[worker]),
        f"{number(passed)} of {number(seen)}" if seen else UNKNOWN,
        duration(study.seconds[worker]),
    ]


def _habit(study: Study, question: Question, worker: int, matrix: Matrix) -> str:
    name = clip(study.name(worker))
    mistakes = [
        (truth, given) for truth, given in matrix if not question.judge.matches(given, truth)
    ]
    if not mistakes:
        return f"{name} has made no mistake that the answers can show."
    truth, given = min(mistakes, key=lambda cell: (-len(matrix[cell]), str(cell)))
    return (
        f"{name} answered {quoted(question, given)} where the label is {quoted(question, truth)} "
        f"on {count(len(matrix[truth, given]), 'task')}."
    )


def _heat_map(study: Study, question: Question, worker: int, matrix: Matrix) -> Table:
    used: Counter[Label] = Counter()
    for cell, tasks in matrix.items():
        used.update(dict.fromkeys(cell, len(tasks)))
    common = sorted(used, key=lambda label: (-used[label], str(label)))[:MOST_CLASSES]
    classes = sorted(common, key=question.kind.point if isinstance(question.kind, Rating) else str)
    rows = []
    for truth in classes:
        found = [matrix.get((truth, given), []) for given in classes]
        cells = [tasks_cell(study, number(len(tasks)), tasks) for tasks in found]
        for shown, tasks in zip(cells, found, strict=True):
            shown["shade"] = -(-5 * len(tasks) // max(1, sum(map(len, found))))
        rows.append([Cell(text=clip(question.kind.describe(truth), 40)), *cells])
    note = (
        f"The {len(classes)} commonest of {len(used)} classes." if len(used) > len(classes) else ""
    )
    columns = ["Label ↓ Answer →", *map(question.kind.describe, classes)]
    return table(study.name(worker), columns, rows, note=note)
