"""What each published filter would do to the mean opinion scores of a rating question."""

import numpy as np

from crowdqc_plugin.aggregation.ratings.opinion import (
    FEWEST_FOR_OUTLIERS,
    OUTLIERS_TO_DROP_A_PERSON,
    closeness,
    find_outliers,
    removals,
)
from crowdqc_plugin.aggregation.tallies import means, on_gold
from crowdqc_plugin.insights.agreement import positions
from crowdqc_plugin.insights.blocks import Cell, Heading, Section, table, tasks_cell
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.wording import count, number, percent

OPINIONS = Heading(
    "opinion-filters",
    "labels",
    "Opinion-score filters",
    "A task's score is the mean of its ratings. Each row shows what one filter of Zequeira Jiménez "
    "and others (2018) would remove, and how far the scores would move. Gold tasks are the traps, "
    "and get no score. An outlier lies 1.5 interquartile ranges beyond its task's quartiles, and "
    "an extreme one 3.",
)
_FILTERS = {
    "F-TQ": "People who missed gold, or failed the exam twice",
    "F-TQ'": "People who missed gold, or failed the exam once",
    "F-OD1": "Extreme ratings",
    "F-OD2": f"People with {OUTLIERS_TO_DROP_A_PERSON} outliers or more",
    "F-TQ-OD": "Both F-OD filters, and the outliers of people who missed gold",
}


def opinion_scores(study: Study, question: Question) -> Section | None:
    if question.kind.name != "rating":
        return None
    ratings, size = (
        question.answers.take(~on_gold(question.answers, question.gold)),
        len(study.tasks),
    )
    if ratings.votes().max(initial=0) < FEWEST_FOR_OUTLIERS:
        return OPINIONS.empty(f"The filters need tasks with {FEWEST_FOR_OUTLIERS} ratings or more.")
    values = positions(question.kind, ratings.label)
    found = find_outliers(ratings.task, values, size, question.least_range)
    tally = question.assessment.evidence
    exams = np.zeros(len(study.workers)) if study.failed_exams is None else study.failed_exams
    removed = removals(ratings.worker, found, tally.gold_seen - tally.gold_passed, exams)
    unfiltered = means(ratings.task, values, size)
    rows: list[list[Cell | str]] = []
    for name, removes in _FILTERS.items():
        gone = removed[name]
        scores = means(ratings.task[~gone], values[~gone], size)
        rho, shift = closeness(scores, unfiltered)
        bare = np.flatnonzero(np.isnan(scores) & ~np.isnan(unfiltered))
        amount = f"{number(gone.sum())} ({percent(gone.mean())})"
        unrated = tasks_cell(study, number(len(bare)), bare)
        rows.append([name, removes, amount, number(shift, 2), number(rho, 3), unrated])
    columns = ["Filter", "Removes", "Ratings", "Typical shift", "Rank correlation", "Unrated tasks"]
    warning = (
        "Where most of a task's ratings are equal, its range is 0 and any other rating is extreme. "
        f"That accounts for {count(found.flat.sum(), 'extreme rating')}."
    )
    return OPINIONS.found(
        f"Of {count(len(values), 'rating')}, {found.outlier.sum():,} are outliers and "
        f"{found.extreme.sum():,} of those are extreme.",
        points=[Cell(text=warning, tone="warn")] if found.flat.any() else [],
        tables=[table("Against the unfiltered scores", columns, rows, words=(0, 1))],
    )
