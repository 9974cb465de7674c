"""A lead's threshold on a yes/no question, and the labels that follow from it."""

from dataclasses import replace

import numpy as np

from crowdqc_django.host.accounts import User
from crowdqc_django.models import Project
from crowdqc_django.services.ledger import locked, note_change, record
from crowdqc_plugin.assessment import STATUSES, Assessment
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.insights.study import Question
from crowdqc_plugin.insights.thresholds import Goal

NEVER = 2.0
"""Above every score, and unlike infinity it can be stored and sent."""


def yes_no_questions(project: Project) -> dict[str, list[str]]:
    """Each question that has exactly two classes, with them."""
    choices = (kind for kind in project.form.questions.values() if kind.name == "choice")
    controls = (kind.form_control for kind in choices if not kind.form_control.dynamic)
    return {c.name: c.options() for c in controls if len(c.options()) == 2}


def check_question(project: Project, question: str, yes: str | None) -> None:
    classes = yes_no_questions(project).get(question)
    if classes is None:
        raise CrowdqcError(f"The config has no scored question {question!r} with two classes.")
    if yes is not None and yes not in classes:
        raise CrowdqcError(f"{yes!r} is not a class of {question} ({', '.join(classes)}).")


def set_threshold(
    project_id: int, actor: User, question: str, yes: str, score: float, note: str = ""
) -> None:
    with locked(project_id) as project:
        check_question(project, question, yes)
        if not 0 <= score <= NEVER:
            raise CrowdqcError(f"A threshold is a share from 0 to 1, not {score}.")
        project.thresholds.update_or_create(
            question=question, defaults={"yes": yes, "score": score}
        )
        record(project, actor, "threshold applied", note, question=question, yes=yes, score=score)
        note_change(project, wide=True)


def remove_threshold(project_id: int, actor: User, question: str, note: str = "") -> None:
    with locked(project_id) as project:
        if not project.thresholds.filter(question=question).delete()[0]:
            raise CrowdqcError(f"{question} has no threshold.")
        record(project, actor, "threshold removed", note, question=question)
        note_change(project, wide=True)


def apply(project: Project, question: str, found: Assessment) -> Assessment:
    """Gold and decided labels stay. A label that the threshold changes is never called agreed."""
    classes, fit = yes_no_questions(project).get(question, []), found.consensus
    rule = project.thresholds.filter(question=question, yes__in=classes).first()
    if rule is None or set(fit.classes) != set(classes):
        return found
    on_gold = np.flatnonzero(found.status == STATUSES.index("gold")).tolist()
    gold = {task: [fit.labels[task]] for task in on_gold}
    kind = project.form.questions[question]
    asked = Question(question, kind, found.answers, gold, found, Goal(yes=rule.yes))
    says_yes = asked.yes_scores >= rule.score
    is_yes = np.array([label == rule.yes for label in fit.labels], bool)
    moved = ~asked.having("gold", "decided", "unlabelled") & (says_yes != is_yes)
    labels, (no,) = list(fit.labels), set(classes) - {rule.yes}
    for task in np.flatnonzero(moved).tolist():
        labels[task] = rule.yes if says_yes[task] else no
    confidence = np.where(moved, 1 - fit.confidence, fit.confidence)
    doubted = moved & asked.having("agreed")
    return replace(
        found,
        consensus=replace(fit, labels=labels, confidence=confidence),
        status=np.where(doubted, STATUSES.index("uncertain"), found.status),
    )
