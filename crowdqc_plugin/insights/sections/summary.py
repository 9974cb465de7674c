"""The job at a glance."""

from collections.abc import Iterator

import numpy as np

from crowdqc_plugin.insights.blocks import Cell, Heading, Section, Table, clip, figure, table
from crowdqc_plugin.insights.sections.agreement import verdict
from crowdqc_plugin.insights.statistics import measured_accuracy
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.wording import count, number, people, percent

SUMMARY = Heading(
    "summary",
    "summary",
    "At a glance",
    "A label is agreed when the votes, weighed by each person's record, reach the target "
    "confidence. Expected accuracy is the mean confidence of the labels that are not gold: an "
    "estimate, which cannot see a mistake that everyone shares.",
)
RANDOM_AUDIT = Heading(
    "random-audit",
    "labels",
    "Measured accuracy",
    "A lead checked labels drawn at random. The range is an exact 95% confidence interval.",
)
SETTLED, DOUBTFUL = ("agreed", "decided", "gold"), ("uncertain", "tie")
_COLUMNS = {
    "Agreed": ("agreed",),
    "Uncertain": ("uncertain",),
    "Tied": ("tie",),
    "One vote": ("single",),
    "Gold": ("gold",),
    "Decided": ("decided",),
    "No label": ("unlabelled",),
}


def summary(study: Study) -> Section:
    answers = int(study.counts.sum())
    if not answers:
        return SUMMARY.empty("Nobody has answered yet. Results appear with the first answers.")
    settled, doubtful, single = (_total(study, *s) for s in (SETTLED, DOUBTFUL, ("single",)))
    labels = settled + doubtful + single
    expected = _expected_accuracy(study)
    figures = [
        figure("Tasks", number(len(study.tasks))),
        figure("Answers", number(answers), f"{answers / len(study.tasks):.1f} for each task"),
        figure(
            "People", number(np.count_nonzero(study.counts)), f"{study.trusted.sum():,} trusted"
        ),
        figure(
            "Expected accuracy",
            percent(expected, 1),
            "needs rated people" if expected is None else "an estimate",
        ),
        figure("Doubtful labels", _statuses(doubtful, DOUBTFUL), "uncertain or tied"),
    ]
    finding = (
        f"{number(settled)} of {count(labels, 'label')} ({percent(settled / max(1, labels))}) "
        f"{'is' if settled == 1 else 'are'} settled."
    )
    points = [*_about_people(study), *_about_labels(study, doubtful, single)]
    return SUMMARY.found(finding, figures=figures, points=points, tables=[_questions(study)])


def random_audit(study: Study) -> Section:
    right, checked = study.checked
    found = measured_accuracy(right, checked)
    if found is None:
        return RANDOM_AUDIT.empty(
            "Check labels drawn at random, in the review queue, to measure their accuracy. "
            "A hundred checks place 90% within about 6 points."
        )
    value = Cell(text=percent(found.accuracy, 1), interval=[found.low, found.accuracy, found.high])
    return RANDOM_AUDIT.found(
        f"Between {percent(found.low, 1)} and {percent(found.high, 1)} of the labels are right.",
        figures=[figure("Measured accuracy", value, f"{right:,} of {checked:,} checked")],
    )


def _total(study: Study, *statuses: str) -> int:
    return sum(int(question.having(*statuses).sum()) for question in study.questions)


def _statuses(amount: int, statuses: tuple[str, ...], question: Question | None = None) -> Cell:
    cell = Cell(text=number(amount))
    if amount:
        cell["target"] = {"statuses": list(statuses), "count": amount}
        if question:
            cell["target"]["question"] = question.name
    return cell


def _expected_accuracy(study: Study) -> float | None:
    chances = np.concatenate(
        [
            q.assessment.consensus.confidence[~q.having("gold", "unlabelled")]
            for q in study.questions
        ]
    )
    return float(chances.mean()) if len(chances) and study.trust.proven.any() else None


def _about_people(study: Study) -> Iterator[Cell]:
    weak = np.isin(study.standings, ("at_risk", "paused"))
    if weak.any():
        share = percent(study.counts[weak].sum() / study.counts.sum())
        state = "at risk or paused" if "paused" in study.standings else "at risk"
        text = f"{people(weak.sum())} {state} gave {share} of the answers."
        yield Cell(text=text, tone="bad")
    elif study.trust.proven.any():
        yield Cell(text="Nobody is clearly less accurate than the others.", tone="good")
    else:
        text = "Nobody can be rated yet: that takes more gold, or more tasks in common."
        yield Cell(text=text, tone="warn")


def _about_labels(study: Study, doubtful: int, single: int) -> Iterator[Cell]:
    if doubtful:
        text = f"{count(doubtful, 'label')} could use another answer, or your decision."
        yield Cell(text=text, tone="warn")
    if single:
        text = f"Only one person stands behind {count(single, 'label')}."
        yield Cell(text=text, tone="warn")
    for question in study.questions:
        if (alpha := question.agreement.alpha) is not None:
            word, tone = verdict(alpha)
            on = f" on “{clip(question.name, 60)}”" if len(study.questions) > 1 else ""
            yield Cell(text=f"Agreement{on} is {word} (alpha {number(alpha, 2)}).", tone=tone)
    if not any(question.gold for question in study.questions):
        text = "There is no gold, so people are judged only by how they agree with each other."
        yield Cell(text=text, tone="muted")


def _questions(study: Study) -> Table:
    shown = {name: some for name, some in _COLUMNS.items() if _total(study, *some)}
    rows: list[list[Cell | str]] = [
        [q.name, q.kind.name, *(_statuses(int(q.having(*s).sum()), s, q) for s in shown.values())]
        for q in study.questions
    ]
    return table("Labels by status", ["Question", "Kind", *shown], rows, words=(0, 1))
