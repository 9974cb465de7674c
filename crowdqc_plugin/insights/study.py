"""The one record that every section is built from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Answers, Flags, Floats, Gold, Ints, Label
from crowdqc_plugin.assessment import STATUSES, Assessment
from crowdqc_plugin.insights.agreement import Agreement, agreement
from crowdqc_plugin.insights.classes import graded
from crowdqc_plugin.insights.statistics import medians, ratio
from crowdqc_plugin.insights.thresholds import Goal, yes_share
from crowdqc_plugin.insights.work import Work, timed
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.trust.estimate import Evidence, Trust, standing

_YES = {"yes", "true", "1", "positive", "y"}


@dataclass(frozen=True)
class Question:
    name: str
    kind: Kind
    answers: Answers
    """Every vote, paused people's too."""
    gold: Gold
    assessment: Assessment
    goal: Goal = field(default_factory=Goal)
    """How to choose the threshold, if this is a yes/no question."""
    least_range: float = 0
    """The floor on a task's interquartile range, when ratings are tested as outliers."""

    @cached_property
    def judge(self) -> Kind:
        """The kind, with the tolerance that the assessment used."""
        return self.kind.calibrated(self.answers.label.values)

    @property
    def has_classes(self) -> bool:
        return self.kind.name in ("choice", "rating")

    def having(self, *statuses: str) -> Flags:
        return np.isin(self.assessment.status, [STATUSES.index(name) for name in statuses])

    @cached_property
    def agreement(self) -> Agreement:
        return agreement(self.judge, self.assessment.answers)

    @cached_property
    def gold_marks(self) -> Floats:
        """For each vote that counted, whether it passes gold; NaN on other tasks."""
        return graded(self.judge, self.assessment.answers, self.gold)

    @cached_property
    def credit(self) -> Floats:
        """For each vote that counted, the chance that it is right, by gold or by other votes."""
        on_gold = ~np.isnan(self.gold_marks)
        return np.where(on_gold, self.gold_marks, self.assessment.consensus.credit)

    @cached_property
    def reference(self) -> list[Label | None]:
        """Each task's label, where it rests on more than one person."""
        firm = ~self.having("single", "tie", "unlabelled")
        labels = zip(self.assessment.consensus.labels, firm.tolist(), strict=True)
        return [label if known else None for label, known in labels]

    @cached_property
    def yes(self) -> Label | None:
        """The class to find, if the question has exactly two."""
        classes, label = self.assessment.consensus.classes, self.answers.label
        if self.kind.name != "choice" or len(classes) != 2:
            return None
        if self.goal.yes in classes:
            return self.goal.yes
        votes = dict(zip(label.values, np.bincount(label.codes).tolist(), strict=False))
        return min(classes, key=lambda c: (str(c).lower() not in _YES, votes.get(c, 0), str(c)))

    @cached_property
    def yes_scores(self) -> Floats:
        """For each task, the yes share, weighted by each voter's record on the other tasks."""
        answers, known = self.assessment.answers, ~np.isnan(self.credit)
        right, seen = (
            np.bincount(answers.worker, own)[answers.worker] - own
            for own in (np.nan_to_num(self.credit), known)
        )
        return yes_share(answers, self.yes, (right + 1) / (seen + 2))


@dataclass(frozen=True)
class Study:
    """All questions share their task and worker codes, and "for each" follows those codes."""

    tasks: Sequence[Any]
    workers: Sequence[Any]
    """The ids that links get, as plain JSON values."""
    questions: Sequence[Question]
    work: Work
    trust: Trust
    names: Mapping[Any, str] = field(default_factory=dict)
    """By worker id. Someone with no name shows as their id."""
    paused: Flags | None = None
    attributes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """For each worker a number, a text, or None."""
    excerpts: Mapping[Any, str] = field(default_factory=dict)
    """By task id, a line that tells what the task is."""
    price: float | None = None
    """Of one answer."""
    currency: str = ""
    checked: tuple[int, int] = (0, 0)
    """The labels found right in a random audit, and the labels checked."""
    failed_exams: Floats | None = None
    """For each worker, how often they failed the entry exam."""
    most_rows: int = 100
    """The longest list of people or tasks."""

    def name(self, worker: int) -> str:
        return self.names.get(self.workers[worker]) or str(self.workers[worker])

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.work.worker, minlength=len(self.workers))

    @cached_property
    def standings(self) -> list[str]:
        paused = np.zeros(len(self.workers), bool) if self.paused is None else self.paused
        return list(map(standing, self.trust.proven, self.trust.at_risk, paused))

    @cached_property
    def trusted(self) -> Flags:
        return np.array([status == "trusted" for status in self.standings], bool)

    @cached_property
    def seconds(self) -> Floats:
        """Each worker's median work time."""
        return medians(self.work.worker, timed(self.work.seconds), len(self.workers))

    @cached_property
    def evidence(self) -> Evidence:
        return reduce(add, (question.assessment.evidence for question in self.questions))

    @cached_property
    def accuracy(self) -> Floats:
        """Each proven worker's share of right answers, not drawn toward the crowd's as trust is."""
        tally = self.evidence
        share = ratio(tally.gold_passed + tally.credit, tally.gold_seen + tally.compared)
        return np.where(self.trust.proven, share, np.nan)
