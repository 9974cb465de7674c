"""Match people's marks, decide which things are real, and fuse each one's shape by trust."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import firsts, sums
from crowdqc_plugin.aggregation.regions.detection import Sightings, detect, detect_by_majority
from crowdqc_plugin.aggregation.regions.findings import Findings, Risks, is_even
from crowdqc_plugin.aggregation.regions.marks import PLACE_KEYS, Marks
from crowdqc_plugin.aggregation.regions.matching import Placed, group_marks
from crowdqc_plugin.aggregation.regions.shapes import Shapes, Simple
from crowdqc_plugin.answers import Answers, Floats, Ints

TAIL = 3
"""The degrees of freedom of the Student's t that errors of position are taken to follow."""
_CARRIED = (*PLACE_KEYS, "image")


def fit_regions(
    answers: Answers,
    marks: Marks,
    shapes_of: Callable[[Sequence[dict[str, Any]]], Shapes],
    tolerance: float,
    majority: bool,
) -> Findings:
    """`tolerance` is in the unit of `Shapes.distance`."""
    shapes, place = shapes_of(marks.entries), marks.places
    sketch = shapes.sketch()
    order = _by_content(marks, place, sketch)
    thing = np.empty(len(marks), int)
    placed = Placed(sketch, place, marks.name.codes).take(order)
    thing[order] = group_marks(placed, marks.row[order])
    seen = _sightings(answers, marks, thing)
    detection = detect_by_majority(seen) if majority else detect(seen)
    kept = np.where(seen.truth >= 0, seen.truth == 1, (detection.real > 0.5) | (seen.voters == 1))

    count, member = int(kept.sum()), np.where(kept, np.cumsum(kept) - 1, -1)[thing]
    weight = np.ones(len(marks)) if majority else _weights(marks, sketch, thing)
    weight[marks.worker < 0] = 1e12
    # Of equally weighty marks, the first by content leads.
    weight[order] *= 1 - 1e-10 * _rank_within(thing[order])
    fused = shapes.fuse(member, weight, count)
    used = np.flatnonzero(member >= 0)
    distance = shapes.distance(used, fused, member[used])
    placed_well, close = _placing(member[used], weight[used], distance, count, tolerance)
    mark_right = np.ones(len(marks))
    mark_right[used] = close
    mark_right[marks.worker >= 0] *= detection.mark_real

    leads = [marks.entries[row] for row in used[firsts(member[used], count)].tolist()]
    unseen = Risks.of_unseen(detection.unseen)
    return Findings(
        things=[
            position | {key: lead[key] for key in _CARRIED if key in lead}
            for position, lead in zip(fused.positions(), leads, strict=True)
        ],
        task=seen.task[kept],
        right=detection.real[kept] * placed_well,
        lacking=Risks(seen.task[~kept], detection.real[~kept]).joined(unseen),
        splits=seen.task[is_even(seen.support, seen.voters, detection.real)],
        marks=marks,
        member=member,
        mark_right=mark_right,
        missed=detection.missed,
        warnings=detection.warnings,
    )


def _by_content(marks: Marks, place: Ints, sketch: Simple) -> Ints:
    """Each place's answers, the fullest first, in an order that owes nothing to who gave them."""
    columns = np.column_stack([sketch.values, marks.name.codes])
    mixed = (columns * np.sqrt([2, 3, 5, 7, 11, 13])[: columns.shape[1]]).sum(axis=1)
    fingerprint, size = sums(marks.row, mixed, 0), np.bincount(marks.row)
    order: Ints = np.lexsort((marks.row, fingerprint[marks.row], -size[marks.row], place))
    return order


def _rank_within(group: Ints) -> Ints:
    order, rank = np.argsort(group, kind="stable"), np.empty(len(group), int)
    rank[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return rank


def _sightings(answers: Answers, marks: Marks, thing: Ints) -> Sightings:
    task = marks.task[firsts(thing, thing.max(initial=-1) + 1)]
    truth, given = np.where(marks.known[task], 0, -1), marks.worker >= 0
    truth[thing[~given]] = 1
    known = np.flatnonzero(marks.known)
    return Sightings(answers, marks.row[given], thing[given], task, truth, known)


def _weights(marks: Marks, sketch: Simple, thing: Ints) -> Floats:
    """A mark counts by its author's precision, and less if it strays from the others."""
    support, rows, person = np.bincount(thing), np.arange(len(thing)), marks.worker + 1
    shared = (support[thing] > 1) & (marks.worker >= 0)
    # A mark draws the mean towards itself, so its distance from it is too small.
    correction = support[thing] / np.maximum(support[thing] - 1, 1) * shared
    weight: Floats = np.ones(len(thing))
    for _ in range(3):
        centres = sketch.fuse(thing, np.where(person > 0, weight, 1e12), len(support))
        squares = sketch.distance(rows, centres, thing) ** 2 * correction
        crowd = squares.sum() / max(shared.sum(), 1) + 1e-6
        own = (sums(person, squares, 0) + TAIL * crowd) / (sums(person, shared, 0) + TAIL)
        weight = crowd / (TAIL * own[person] + squares)
    return weight


def _placing(
    thing: Ints, weight: Floats, distance: Floats, count: int, tolerance: float
) -> tuple[Floats, Floats]:
    """The chance that each fused shape is within tolerance, and whether each mark is."""
    support = np.bincount(thing, minlength=count)
    share = weight / sums(thing, weight, count)[thing]
    squares = sums(thing, share * distance**2, count) * support
    crowd = (squares.sum() + (tolerance / 3) ** 2) / ((support - 1).sum() + 1)
    variance = (squares + TAIL * crowd) / (support - 1 + TAIL) * sums(thing, share**2, count)
    limit = tolerance + 1e-6
    astray = (1 + limit**2 / (TAIL * variance + 1e-18)) ** -TAIL
    from_others = distance / np.maximum(1 - share, 0.5)
    return 1 - astray, (from_others <= limit).astype(float)
