"""A listening or viewing test: mean opinion scores, with traps, anchors and filters."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.ratings.opinion import (
    closeness,
    find_outliers,
    mean_intervals,
    removals,
)
from crowdqc_plugin.aggregation.tallies import codes_of, means, shown, total
from crowdqc_plugin.answers import Answers, Flags, Floats, Ints
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.frames import frame_sheet
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import listed
from crowdqc_plugin.formats.sources import ReadOptions, read_dataset
from crowdqc_plugin.kinds.rating import Rating
from crowdqc_plugin.results import Columns
from crowdqc_plugin.votes import collect_votes

FILTERS = ("none", "F-TQ", "F-TQ'", "F-OD1", "F-OD2", "F-TQ-OD")


@dataclass(frozen=True)
class Study:
    """How a test was set up. Tasks and workers go by their names."""

    conditions: Mapping[Any, Any] = field(default_factory=dict)
    """The system or treatment behind each task."""
    traps: Mapping[Any, Any] = field(default_factory=dict)
    """The rating that each trapping task tells people to give."""
    anchors: Collection[Any] = ()
    """The tasks that were shown first, to teach the range. Their ratings do not count."""
    failed_entries: Mapping[Any, int] = field(default_factory=dict)
    """How often each worker failed the qualification."""
    reference: Mapping[Any, float] = field(default_factory=dict)
    """Trusted scores for some tasks, such as a laboratory's."""
    filter: str = "F-TQ"
    """The one behind the scores by item and by condition."""
    outliers_by_condition: bool = False
    least_range: float = 0
    """A floor for the interquartile range by which outliers are judged."""


@dataclass(frozen=True)
class Opinions:
    items: Columns
    conditions: Columns
    filters: Columns
    """What each filter removes, and how near it comes to the reference."""
    warnings: Sequence[str]


def opinion_scores(ratings: Any, **setup: Any) -> Opinions:
    """Scores from a file or DataFrame of `task`, `worker` and `label`. See `Study` for `setup`."""
    study = Study(**setup)
    if isinstance(ratings, str | PathLike):
        dataset = read_dataset(Path(ratings), ReadOptions(kind="rating"))
        question, notes = dataset.only_question(), dataset.notes.lines()
        assert isinstance(question.kind, Rating)
        found = score_study(question.kind, question.answers, study)
        return Opinions(found.items, found.conditions, found.filters, [*notes, *found.warnings])
    table = frame_sheet("The ratings", ratings, ("task", "worker", "label"))
    return score_study(Rating(), collect_votes(Rating(), table)[0], study)


def score_study(kind: Rating, answers: Answers, study: Study) -> Opinions:
    if study.filter not in FILTERS:
        raise CrowdqcError(f"Unknown filter {study.filter!r}. Use one of {', '.join(FILTERS)}.")
    tasks, people = answers.tasks, answers.workers
    values = np.array(kind.in_points(answers).label.cells(), float)
    asked = {name: kind.point(kind.parse(rating)) for name, rating in study.traps.items()}
    trap = np.array(_along(tasks, asked), float)
    anchor = np.array(_along(tasks, dict.fromkeys(study.anchors, True)), bool)
    rated = np.isnan(trap) & ~anchor
    failed = total(answers.worker, np.abs(values - trap[answers.task]) > 0, len(people))
    entries = np.nan_to_num(np.array(_along(people, study.failed_entries), float))

    rows = rated[answers.task]
    task, worker, values = answers.task[rows], answers.worker[rows], values[rows]
    treatments = _along(tasks, study.conditions)
    names = codes_of((name for name in treatments if name is not None), key=str)
    # A task with no condition is a group of its own, past the named ones.
    own = range(len(names), len(names) + len(tasks))
    condition = np.array(list(map(names.get, treatments, own)), np.intp)[task]
    group = condition if study.outliers_by_condition else task
    found = find_outliers(group, values, own.stop, study.least_range)
    removed = removals(worker, found, failed, entries)
    kept = ~removed[study.filter]

    codes = np.flatnonzero(rated)
    items = {
        "task": [tasks[code] for code in codes.tolist()],
        "condition": [treatments[code] for code in codes.tolist()],
        **_scores(task[kept], values[kept], len(tasks), codes),
    }
    by_condition = _scores(condition[kept], values[kept], own.stop, np.arange(len(names)))
    reference = np.array(_along(tasks, study.reference), float)
    filters = [
        {"filter": name, **_effect(gone, task, worker, values, reference)}
        for name, gone in removed.items()
    ]
    return Opinions(
        items,
        {"condition": list(names), **by_condition},
        {column: [row[column] for row in filters] for column in filters[0]},
        _warnings(study, tasks, items, int(found.flat.sum())),
    )


def pick_anchors(scores: Mapping[Any, float], count: int = 5) -> list[Any]:
    """Tasks whose known scores cover the range most evenly, from the worst to the best."""
    left = sorted(scores, key=lambda task: (scores[task], str(task)))
    if len(left) <= count:
        return left
    chosen = []
    for target in np.linspace(scores[left[0]], scores[left[-1]], count):
        chosen.append(left.pop(int(np.abs([scores[task] - target for task in left]).argmin())))
    return sorted(chosen, key=scores.__getitem__)


def _along(names: Sequence[Any], values: Mapping[Any, Any]) -> list[Any]:
    """The value for each name, or None. A file's "12" is Python's 12."""
    known = {name_key(name): value for name, value in values.items()}
    return [known.get(name_key(name)) for name in names] if known else [None] * len(names)


def _scores(group: Ints, values: Floats, size: int, wanted: Ints) -> Columns:
    mean, low, high = (shown(column[wanted]) for column in mean_intervals(group, values, size))
    counts = np.bincount(group, minlength=size)[wanted].tolist()
    return {"ratings": counts, "mos": mean, "low": low, "high": high}


def _effect(
    gone: Flags, task: Ints, worker: Ints, values: Floats, reference: Floats
) -> dict[str, Any]:
    scores = means(task[~gone], values[~gone], len(reference))
    spearman, rmse = shown(np.array(closeness(scores, reference)))
    return {
        "ratings_removed": int(gone.sum()),
        "workers_removed": len(np.setdiff1d(worker, worker[~gone])),
        "items_emptied": len(np.setdiff1d(task, task[~gone])),
        "spearman": spearman,
        "rmse": rmse,
    }


def _warnings(study: Study, tasks: Sequence[Any], items: Columns, flat: int) -> list[str]:
    warnings = []
    named = {name_key(task) for task in (*study.traps, *study.anchors, *study.conditions)}
    if unknown := sorted(named - set(map(name_key, tasks))):
        warnings.append(f"These tasks of the setup have no ratings: {listed(unknown)}.")
    if empty := [t for t, count in zip(items["task"], items["ratings"], strict=True) if not count]:
        warnings.append(f"These tasks are left with no rating: {listed(empty)}.")
    if flat:
        warnings.append(
            f"Ratings that are outliers only because most others agree exactly: {flat:,}. "
            "A least_range of 1 spares those that are one point off."
        )
    return warnings
