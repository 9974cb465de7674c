"""From a dataset to what the audit says about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.tallies import shown
from crowdqc_plugin.answers import Answers, Floats
from crowdqc_plugin.assessment import STATUSES, assess
from crowdqc_plugin.formats.sources import IMPORTED, Dataset
from crowdqc_plugin.insights.blocks import Section
from crowdqc_plugin.insights.sections import build_sections
from crowdqc_plugin.insights.sections.savings import savings_section
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.work import Work
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.simulation.savings import Savings, estimate_savings
from crowdqc_plugin.trust.estimate import estimate_trust

MOST_ROWS = 500
_YEAR_2200 = 7.25e9
"""A later submit time is no date, and is taken as unknown."""


def study_of(dataset: Dataset) -> Study:
    """Fit every question under the default rules."""
    questions = [
        Question(name, q.kind, q.answers, q.gold, assess(q.kind, q.answers, q.gold, Rules()))
        for name, q in dataset.questions.items()
    ]
    tasks, workers = questions[0].answers.tasks, questions[0].answers.workers
    trust = estimate_trust(reduce(add, (question.assessment.evidence for question in questions)))
    real = np.array([worker != IMPORTED for worker in workers])
    trust = replace(trust, proven=trust.proven & real, at_risk=trust.at_risk & real)
    work = _work([question.answers for question in questions])
    return Study(
        tasks, workers, questions, work, trust, excerpts=dataset.previews, most_rows=MOST_ROWS
    )


@dataclass(frozen=True)
class Findings:
    study: Study
    savings: Mapping[str, Savings | None]
    """By question."""

    @classmethod
    def of(cls, study: Study) -> "Findings":
        asked = study.questions
        return cls(
            study, {q.name: estimate_savings(q.kind, q.answers, q.gold, Rules()) for q in asked}
        )

    def sections(self) -> list[Section]:
        study = self.study
        # Only a lead at a server can check labels at random.
        sections = [s for s in build_sections(study) if s["key"] != "random-audit"]
        sections += [savings_section(study, q, self.savings[q.name]) for q in study.questions]
        return sections if len(study.questions) > 1 else [s | {"question": None} for s in sections]

    def warnings(self) -> list[str]:
        fits = ((q.name, q.assessment.consensus) for q in self.study.questions)
        return [f"{name}: {warning}" for name, fit in fits for warning in fit.warnings]

    def numbers(self) -> dict[str, Any]:
        """The main results as plain JSON, for scripts."""
        return {
            "tasks": len(self.study.tasks),
            "answers": int(self.study.counts.sum()),
            "questions": [self._question(question) for question in self.study.questions],
            "people": self._people(),
        }

    def _question(self, question: Question) -> dict[str, Any]:
        counts = np.bincount(question.assessment.status, minlength=len(STATUSES)).tolist()
        saved = self.savings[question.name]
        return {
            "name": question.name,
            "kind": question.kind.name,
            "statuses": dict(zip(STATUSES, counts, strict=True)),
            "agreement": question.agreement.observed,
            "alpha": question.agreement.alpha,
            "answers": len(question.answers),
            "answers_needed": saved.labels_needed if saved else None,
            "same_label": saved.agreement if saved else None,
        }

    def _people(self) -> list[dict[str, Any]]:
        study, trust = self.study, self.study.trust
        rated = {"trust": trust.mean, "low": trust.low, "high": trust.high}
        columns = {
            "worker": study.workers,
            "name": map(study.name, range(len(study.workers))),
            "answers": study.counts.tolist(),
            **{name: shown(np.where(trust.proven, v, np.nan)) for name, v in rated.items()},
            "status": study.standings,
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _work(questions: Sequence[Answers]) -> Work:
    """One row for each submitted answer: a person's votes on one task's questions count once."""
    pairs = [a.task.astype(np.int64) * len(a.workers) + a.worker for a in questions]
    # Some kinds take several votes from one person on one task, and each of those is work.
    turns = np.concatenate([np.arange(len(pair)) - np.searchsorted(pair, pair) for pair in pairs])
    first = np.unique(np.concatenate(pairs) * (turns.max() + 1) + turns, return_index=True)[1]

    def joined(columns: Sequence[Floats | None]) -> Floats:
        known = zip(columns, questions, strict=True)
        whole: Floats = np.concatenate(
            [np.full(len(a), np.nan) if c is None else c for c, a in known]
        )
        return whole[first]

    submitted = joined([a.submitted for a in questions])
    return Work(
        np.concatenate([a.worker for a in questions])[first],
        joined([a.seconds for a in questions]),
        np.where((submitted > 0) & (submitted < _YEAR_2200), submitted, np.nan),
    )
