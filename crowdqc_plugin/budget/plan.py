"""After a fit: which tasks deserve another answer, and how much."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdqc_plugin.answers import Floats, Ints
from crowdqc_plugin.assessment import STATUSES, Assessment
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import Trust


@dataclass(frozen=True)
class Plan:
    """The work queue, for each task."""

    priority: Floats
    """Higher goes first. Comparable between fits of different parts of one project."""
    wanted: Ints
    """How many answers may be bought before the next fit; 0 for a finished task."""


def plan_work(questions: Sequence[Assessment], trust: Trust, rules: Rules) -> Plan:
    """One queue for a form's questions, which share their task and worker codes."""
    votes = np.max([question.votes for question in questions], axis=0)
    doubt = np.zeros(len(votes))
    for question in questions:
        settled = np.isin(question.status, [STATUSES.index("agreed"), STATUSES.index("gold")])
        asked = (question.votes > 0) | (votes == 0)
        doubt += np.where(asked & ~settled, 1.001 - question.consensus.confidence, 0)
    wanted = (doubt > 0) & (votes < rules.max_answers)
    return Plan(doubt, wanted.astype(np.int64))


def fresh_plan(rules: Rules) -> tuple[float, int]:
    """The priority and answers wanted for a task that has none yet."""
    return 1.001, 1
