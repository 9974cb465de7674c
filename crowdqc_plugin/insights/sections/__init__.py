"""From a study to the sections that the audit report and the Quality pages show."""

from collections.abc import Callable, Iterator

from crowdqc_plugin.insights.blocks import Section
from crowdqc_plugin.insights.sections import (
    agreement,
    labels,
    opinions,
    pace,
    people,
    predictors,
    summary,
    thresholds,
    work,
)
from crowdqc_plugin.insights.study import Question, Study

TOPICS = {
    "summary": "Summary",
    "people": "People",
    "labels": "Labels",
    "agreement": "Agreement",
    "thresholds": "Thresholds",
    "work": "Work",
    "savings": "Budget",
}

_OF_STUDY = (
    summary.summary,
    people.people,
    summary.random_audit,
    work.over_time,
    work.timeline,
    pace.pace,
    pace.trend,
    work.pareto,
    work.groups,
    predictors.regression,
)

# One that does not suit the question's kind gives None.
_OF_QUESTION: tuple[Callable[[Study, Question], Section | None], ...] = (
    people.confusions,
    predictors.confidence,
    labels.doubtful,
    labels.missed_gold,
    opinions.opinion_scores,
    agreement.agreement,
    agreement.votes,
    thresholds.threshold,
    pace.by_answer,
)


def build_sections(study: Study) -> list[Section]:
    """Every section, in the order of `TOPICS`. The study needs at least one question."""
    sections = [*(build(study) for build in _OF_STUDY), *_for_questions(study)]
    return sorted(sections, key=lambda s: (list(TOPICS).index(s["topic"]), s["empty"]))


def person_sections(study: Study, worker: int) -> list[Section]:
    """The confusion matrices and work times of the person with this worker code."""
    matrices = [
        people.own_confusion(study, question, worker) | {"question": question.name}
        for question in study.questions
        if question.has_classes
    ]
    return [*matrices, pace.own_times(study, worker)]


def _for_questions(study: Study) -> Iterator[Section]:
    for question in study.questions:
        for build in _OF_QUESTION:
            if section := build(study, question):
                yield section | {"question": question.name}
