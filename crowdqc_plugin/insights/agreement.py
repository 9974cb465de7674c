"""How often people agree, how far that is beyond chance, and which classes they mix up."""

from dataclasses import dataclass

import numpy as np

from crowdqc_plugin.answers import Answers, Column, Floats, Ints, Label
from crowdqc_plugin.insights.classes import class_counts, distinct
from crowdqc_plugin.insights.statistics import means, ranks
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.kinds.rating import Rating

LEVELS = {"choice": "nominal", "rating": "ordinal", "number": "interval"}
NO_OVERLAP = "undefined: no task has two answers"
ONE_CLASS = "undefined: only one class used"
SAMPLED_PAIRS = 2500


@dataclass(frozen=True)
class Agreement:
    observed: float | None
    """How often an answer matches another person's answer to the same task."""
    alpha: float | None
    level: str
    """`nominal`, `ordinal`, `interval`, or `matching` where answers compare by `Kind.matches`."""
    answers: int
    """How many answers share their task with another."""
    undefined: str | None = None
    sampled: bool = False
    """Whether matches were estimated from `SAMPLED_PAIRS` pairs."""


@dataclass(frozen=True)
class Confusion:
    classes: tuple[Label, Label]
    share: float
    """Of all disagreement."""
    tasks: Ints
    """The tasks that got both classes, most evenly split first."""


def agreement(kind: Kind, answers: Answers) -> Agreement:
    """Krippendorff's alpha (Content Analysis, 1980)."""
    level = LEVELS.get(kind.name, "matching")
    unit, label = _pairable(kind, answers)
    if not len(unit):
        return Agreement(None, None, level, 0, NO_OVERLAP)
    sampled = level != "nominal" and len(label.values) ** 2 > 2 * SAMPLED_PAIRS
    if level == "nominal":
        observed, chance = _equal_rates(unit, label)
    else:
        observed, chance = (_sampled_rates if sampled else _match_rates)(kind, unit, label)
    if len(kind.columns) > 1:
        # Such a label names the items that it judges, so labels of two tasks never match.
        chance = kind.chance(label.values)
    if level in ("ordinal", "interval") and len(label.values) > 1:
        values = positions(kind, label)
        alpha = _interval_alpha(unit, ranks(values) if level == "ordinal" else values)
    else:
        alpha = 1 - (1 - observed) / (1 - chance) if chance < 1 - 1e-12 else None
    return Agreement(
        observed, alpha, level, len(unit), ONE_CLASS if alpha is None else None, sampled
    )


def positions(kind: Kind, label: Column) -> Floats:
    """Each rating or number as a place on its scale."""
    place = kind.point if isinstance(kind, Rating) else float
    return np.array([place(value) for value in label.values])[label.codes]


def most_confused(answers: Answers, most: int = 10) -> list[Confusion]:
    """The pairs of classes that people most often give to the same task."""
    label = distinct(answers.label)
    counts = class_counts(answers.task, label)
    weight = 1 / np.maximum(counts.sum(axis=1) - 1, 1)
    together = (counts.T @ (counts * weight[:, None])).tocoo()
    upper = together.row < together.col
    first, second, mass = together.row[upper], together.col[upper], together.data[upper]
    by_class, found = counts.tocsc(), []
    for pair in np.lexsort((second, first, -mass.round(9)))[:most]:
        a, b = int(first[pair]), int(second[pair])
        split = by_class[:, [a, b]].toarray().min(axis=1)
        tasks = np.argsort(-split, kind="stable")[: np.count_nonzero(split)]
        found.append(
            Confusion((label.values[a], label.values[b]), float(mass[pair] / mass.sum()), tasks)
        )
    return found


def _pairable(kind: Kind, answers: Answers) -> tuple[Ints, Column]:
    """The answers that share a unit, which is a task or one slot of it, with the units' codes."""
    unit = answers.task.astype(np.int64)
    slots = Column.of(map(kind.slot, answers.label.values))
    if slots.values:
        key = unit * (len(slots.values) + 1) + slots.codes[answers.label.codes] + 1
        unit = np.unique(key, return_inverse=True)[1]
    shared = np.bincount(unit)[unit] > 1
    return unit[shared], distinct(answers.label.take(shared))


def _equal_rates(unit: Ints, label: Column) -> tuple[float, float]:
    """How often two answers are equal: within a unit, and anywhere."""
    counts, size = class_counts(unit, label), len(unit)
    votes, totals = counts.sum(axis=1), counts.sum(axis=0)
    within = ((counts * counts).sum(axis=1) - votes) / np.maximum(votes - 1, 1)
    return float(within.sum() / size), float(totals @ (totals - 1) / (size * (size - 1)))


def _match_rates(kind: Kind, unit: Ints, label: Column) -> tuple[float, float]:
    match = np.array([[kind.matches(a, b) for b in label.values] for a in label.values], float)
    counts, size = class_counts(unit, label), len(unit)
    weight, totals = 1 / np.maximum(counts.sum(axis=1) - 1, 1), counts.sum(axis=0)
    within = (counts.T @ (counts * weight[:, None])).toarray() - np.diag(weight @ counts)
    anywhere = (np.outer(totals, totals) - np.diag(totals)) / (size - 1)
    return float((within * match).sum() / size), float((anywhere * match).sum() / size)


def _sampled_rates(kind: Kind, unit: Ints, label: Column) -> tuple[float, float]:
    random, size = np.random.default_rng(0), len(unit)
    # Units are ordered by what was answered, so the sample ignores the names of tasks and people.
    content = np.bincount(unit, random.integers(2**32, size=len(label.values))[label.codes])
    order = np.lexsort((label.codes, unit, content[unit]))
    unit, codes = unit[order], label.codes[order]
    starts = np.flatnonzero(np.diff(unit, prepend=-1))
    rows = np.arange(SAMPLED_PAIRS) * size // SAMPLED_PAIRS
    start, votes = starts[np.searchsorted(starts, rows, "right") - 1], np.bincount(unit)[unit[rows]]

    def rate(others: Ints) -> float:
        pairs = zip(codes[rows].tolist(), codes[others].tolist(), strict=True)
        return sum(kind.matches(label.values[a], label.values[b]) for a, b in pairs) / len(rows)

    neighbour = start + (rows - start + random.integers(1, votes)) % votes
    return rate(neighbour), rate((rows + random.integers(1, size, len(rows))) % size)


def _interval_alpha(unit: Ints, values: Floats) -> float | None:
    votes = np.bincount(unit)[unit]
    off = values - means(unit, values, 0)[unit]
    spread = values.var(ddof=1)
    return float(1 - np.mean(off**2 * votes / (votes - 1)) / spread) if spread else None
