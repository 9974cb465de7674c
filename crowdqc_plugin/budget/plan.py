"""After a fit: which tasks deserve another answer, and how much."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdqc_plugin.answers import Answers, Flags, Floats, Ints
from crowdqc_plugin.assessment import STATUSES, Assessment
from crowdqc_plugin.budget import requallo
from crowdqc_plugin.budget.costs import expected_loss
from crowdqc_plugin.budget.stream import CHECK, FRESH, SHORTLIST
from crowdqc_plugin.budget.tallies import count_votes, reliability
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import Trust

_SETTLED = [STATUSES.index("gold"), STATUSES.index("decided")]
_FADE = 0.15
_MOST_CHECKS = SHORTLIST // 2
"""So that a shortlist always has room for tasks with no answer."""
_LET_PASS = 2
"""How many of an unproven person's answers may stand unchecked."""


@dataclass(frozen=True)
class Plan:
    """The work queue, for each task."""

    priority: Floats
    """Higher goes first. Comparable between fits of different parts of one project."""
    wanted: Ints
    """How many answers may be bought before the next fit; 0 for a finished task."""


def plan_work(questions: Sequence[Assessment], trust: Trust, rules: Rules) -> Plan:
    """One queue for a form's questions, which share their task and worker codes."""
    voters = np.array([_voters(question.answers) for question in questions])
    votes = voters.max(axis=0)
    settled = np.array([np.isin(question.status, _SETTLED) for question in questions])
    # A question that most of a task's annotators left out does not apply to that task.
    live = (2 * voters >= votes) & ~settled
    worth, needed = np.array([_needs(q, votes, trust, rules) for q in questions]).swapaxes(0, 1)
    fresh_priority, fresh_wanted = fresh_plan(rules)
    most = rules.overlap if rules.policy == "fixed" else max(rules.max_answers, fresh_wanted)
    wanted = np.where(votes == 0, fresh_wanted, (needed * live).max(axis=0))
    wanted = (np.minimum(wanted, most - votes).clip(0) * live.any(axis=0)).astype(np.int64)
    worth = worth * (live & (needed > 0))
    if rules.policy == "auto":
        total = worth.sum(axis=0)
        priority = FRESH * total / (1 + total)
        if (wanted[votes == 0] > 0).any():
            priority[_checks(questions, (votes == 1) & (wanted > 0), trust)] = CHECK
    else:
        priority = worth.max(axis=0)
    return Plan(np.where(votes == 0, fresh_priority, priority) * (wanted > 0), wanted)


def fresh_plan(rules: Rules) -> tuple[float, int]:
    """The priority and answers wanted for a task that has none yet."""
    if rules.policy.startswith("requallo"):
        none = np.zeros(1)
        needed = requallo.votes_to_finish(none, none, rules)
        return float(requallo.reward(none, none, rules)[0]), int(needed[0])
    return FRESH, 1 if rules.policy == "auto" else rules.overlap


def _voters(answers: Answers) -> Ints:
    """People on each task. In some kinds, one person gives a task several rows."""
    first = (np.diff(answers.task, prepend=-1) != 0) | (np.diff(answers.worker, prepend=-1) != 0)
    return np.bincount(answers.task[first], minlength=len(answers.tasks))


def _needs(question: Assessment, votes: Ints, trust: Trust, rules: Rules) -> tuple[Floats, Floats]:
    """For each task, what another answer to this question is worth and how many to buy."""
    if rules.policy == "auto":
        return _by_value(question, votes, trust, rules)
    short = np.maximum(rules.overlap - votes, 0.0)
    if rules.policy == "fixed":
        return FRESH / (1 + votes), short
    if rules.policy == "dynamic":
        ahead, _, total = count_votes(question, trust.mean)
        return FRESH / (1 + votes), np.maximum(short, ahead < rules.stated_requirement * total)
    weights = reliability(question, trust.mean) if rules.reliability else np.ones(len(trust.mean))
    ahead, behind, _ = count_votes(question, weights)
    return requallo.reward(ahead, behind, rules), requallo.votes_to_finish(ahead, behind, rules)


def _by_value(
    question: Assessment, votes: Ints, trust: Trust, rules: Rules
) -> tuple[Floats, Floats]:
    """The expected loss, times the chance that more votes can remove it.

    Doubt that has outlasted many votes is more likely the task's own, so that chance fades.
    """
    answers = question.answers
    loss = expected_loss(question.consensus, rules)
    vouched = np.bincount(answers.task, (trust.proven & ~trust.at_risk)[answers.worker], len(votes))
    backed = (_voters(answers) > 1) | (vouched > 0)
    finished = backed & (loss <= 1 - rules.target_confidence)
    return loss / (1 + _FADE * votes), np.where(finished, 0.0, 1.0)


def _checks(questions: Sequence[Assessment], single: Flags, trust: Trust) -> Ints:
    """A few tasks whose second answer should not wait until every task has its first.

    They would need it anyway, and bought now it tests the unproven people who do most work.
    """
    author = np.zeros(len(single), np.intp)
    for question in questions:
        author[question.answers.task] = question.answers.worker
    tasks = np.flatnonzero(single)
    tasks = tasks[~trust.proven[author[tasks]]]
    tasks = tasks[np.argsort(author[tasks], kind="stable")]
    unchecked = np.searchsorted(author[tasks], author[tasks], "right") - np.arange(len(tasks))
    best = np.argsort(-unchecked, kind="stable")[:_MOST_CHECKS]
    return np.asarray(tasks[best[unchecked[best] > _LET_PASS]])
