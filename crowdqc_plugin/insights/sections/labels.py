"""The labels and the gold that deserve a second look."""

from collections import Counter

import numpy as np

from crowdqc_plugin.insights.blocks import (
    Cell,
    Heading,
    Section,
    Table,
    clip,
    quoted,
    table,
    tasks_cell,
)
from crowdqc_plugin.insights.sections.summary import DOUBTFUL
from crowdqc_plugin.insights.statistics import means
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.wording import count, percent

DOUBTFUL_LABELS = Heading(
    "doubtful",
    "labels",
    "Doubtful labels",
    "Confidence is the estimated chance that a label is right. A label can differ from the "
    "majority, because the votes of accurate people weigh more.",
)
MISSED_GOLD = Heading(
    "missed-gold",
    "labels",
    "Gold that most people miss",
    "Such gold is either hard or wrong. Wrong gold lowers the trust of careful people.",
)


def doubtful(study: Study, question: Question) -> Section:
    confidence = question.assessment.consensus.confidence
    tasks = np.flatnonzero(question.having(*DOUBTFUL))
    if not len(tasks):
        if question.having("agreed").any():
            return DOUBTFUL_LABELS.found("Every label with several votes is confident enough.")
        return DOUBTFUL_LABELS.empty("Doubt shows once two people have answered the same task.")
    tasks = tasks[np.argsort(confidence[tasks], kind="stable")]
    shown, tied = tasks[: study.most_rows].tolist(), question.having("tie")
    marks = [
        Cell(text="Tie", tone="bad") if tied[task] else Cell(text=percent(confidence[task]))
        for task in shown
    ]
    listing = _listing(study, question, "Least sure first", shown, "Confidence", marks)
    if len(shown) < len(tasks):
        listing["note"] = f"The first {len(shown):,} of {len(tasks):,} tasks."
    ties = f", with {count(tied.sum(), 'tie')}" if tied.any() else ""
    finding = f"{count(len(tasks), 'label')} fell short of the target confidence{ties}."
    if study.trust.proven.any() and (wrong := round(float((1 - confidence[tasks]).sum()))):
        finding += f" Expect about {wrong:,} to be wrong."
    return DOUBTFUL_LABELS.found(finding, tables=[listing])


def missed_gold(study: Study, question: Question) -> Section | None:
    passed = means(question.assessment.answers.task, question.gold_marks, len(study.tasks))
    tasks = np.flatnonzero((passed < 0.5) & (question.assessment.votes >= 3))
    if not len(tasks):
        return None
    shown = tasks[np.argsort(passed[tasks], kind="stable")][: study.most_rows].tolist()
    marks = [Cell(text=percent(passed[task])) for task in shown]
    return MISSED_GOLD.found(
        f"Most people missed {len(tasks):,} of {count(len(question.gold), 'gold task')}.",
        tables=[_listing(study, question, "Most missed first", shown, "Passed", marks)],
    )


def _listing(
    study: Study, question: Question, caption: str, tasks: list[int], mark: str, marks: list[Cell]
) -> Table:
    ids = [study.tasks[task] for task in tasks]
    labels = question.assessment.consensus.labels
    columns: dict[str, list[Cell] | list[str]] = {
        "Task": [tasks_cell(study, clip(study.tasks[task]), [task]) for task in tasks],
        "Item": [study.excerpts.get(task, "") for task in ids],
        "Label": ["" if labels[t] is None else question.kind.describe(labels[t]) for t in tasks],
        "Votes": [_votes(question, task) for task in tasks],
        mark: marks,
    }
    if not any(columns["Item"]):
        del columns["Item"]
    rows = zip(*columns.values(), strict=True)
    return table(caption, list(columns), rows, words=range(len(columns) - 1))


def _votes(question: Question, task: int) -> str:
    answers = question.assessment.answers
    start, end = np.searchsorted(answers.task, np.array([task, task + 1], answers.task.dtype))
    given = answers.label.take(np.arange(start, end)).cells()
    tally = Counter(quoted(question, label) for label in given)
    return ", ".join(
        f"{text} ×{tally[text]}" for text in sorted(tally, key=lambda t: (-tally[t], t))
    )
