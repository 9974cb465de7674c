"""Slow findings about a project. A worker runs each of these for `reports.request`."""

from collections import Counter
from typing import Any

import numpy as np
from django.db.models import Count, Q

from crowdqc_django.host.counts import annotation_counts
from crowdqc_django.models import Annotator, Project
from crowdqc_django.selectors import audit, standing
from crowdqc_django.services import thresholds
from crowdqc_django.services.fitting import fit_project, trust_of
from crowdqc_django.services.snapshot import Snapshot, take_snapshot
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.insights.blocks import Section
from crowdqc_plugin.insights.sections import build_sections, person_sections
from crowdqc_plugin.insights.sections import thresholds as threshold_sections
from crowdqc_plugin.insights.sections.savings import savings_section
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.thresholds import Goal
from crowdqc_plugin.insights.work import Work
from crowdqc_plugin.simulation.savings import estimate_savings


def insights(project: Project) -> list[Section]:
    sections = build_sections(_study(project))
    return _named(project, [section for section in sections if section["topic"] != "thresholds"])


def savings(project: Project) -> list[Section]:
    study = _study(project)
    replays = (
        (q, estimate_savings(q.kind, q.answers, q.gold, project.rules)) for q in study.questions
    )
    return _named(project, [savings_section(study, question, found) for question, found in replays])


def person(project: Project, user: int) -> list[Section]:
    study = _study(project)
    if user not in study.workers:
        raise CrowdqcError("This person has not answered yet.")
    return _named(project, person_sections(study, study.workers.index(user)))


def threshold(project: Project, question: str, **goal: Any) -> dict[str, Any]:
    """The threshold that meets a goal, and the section that shows it."""
    thresholds.check_question(project, question, goal.get("yes"))
    study = _study(project, Goal(**goal))
    (asked,) = (q for q in study.questions if q.name == question)
    found = threshold_sections.calibration_of(asked)
    return {
        "yes": asked.yes,
        "score": min(found.threshold, thresholds.NEVER),
        "accuracy": found.accuracy,
        "miss_rate": found.miss_rate,
        "sections": [threshold_sections.threshold(study, asked)],
    }


def replay(project: Project, **settings: Any) -> list[dict[str, Any]]:
    """Whom the pause rule would stop. `settings` only tells one such report from another."""
    return [
        {"user": who.user_id, "email": who.email, "after": after, "reason": reason}
        for who, after, reason in standing.replay_rule(project)
    ]


def census(project: Project) -> dict[str, int]:
    """What became of each of Label Studio's annotations."""
    voting, human = Q(stands=True, labels__isnull=False) & ~Q(labels={}), Annotator.Source.PERSON
    parts = {
        "votes": voting & Q(annotator__source=human),
        "imported": voting & ~Q(annotator__source=human),
        "skips": Q(skipped=True) & ~voting,
        "replaced": Q(skipped=False, stands=False),
        "logged": Q(),
    }
    counts = project.answers.filter(annotation_id__gt=0).aggregate(
        **{name: Count("pk", filter=part) for name, part in parts.items()}
    )
    logged, host = counts.pop("logged"), annotation_counts(project.pk)
    blank, unread = logged - sum(counts.values()), host["annotations"] - logged
    return {**counts, **host, "blank": blank, "unread": unread}


def _named(project: Project, sections: list[Section]) -> list[Section]:
    several = len(project.form.questions) > 1
    return sections if several else [section | {"question": None} for section in sections]


def _study(project: Project, goal: Goal | None = None) -> Study:
    snapshot = take_snapshot(project)
    if not project.form.questions:
        raise CrowdqcError("The labelling config has no question that crowdqc can score.")
    if not len(snapshot.log.id):
        raise CrowdqcError("Nobody has answered yet.")
    fit, people = fit_project(project, snapshot), snapshot.people
    questions = [
        Question(
            name,
            project.form.questions[name],
            snapshot.question(name)[0],
            _gold_for(name, snapshot),
            found,
            goal or Goal(),
        )
        for name, found in fit.questions.items()
    ]
    audited = audit.measured_accuracy(project)
    exams = project.history.filter(action="paused", detail__cause=Annotator.Pause.EXAM)
    failed = Counter(exams.values_list("annotator", flat=True))
    return Study(
        tasks=[task.number for task in snapshot.tasks],
        workers=[who.user_id or str(who) for who in people],
        questions=questions,
        work=_work(project, snapshot),
        trust=trust_of(project, people, fit.credit, fit.compared),
        names={who.user_id: who.email for who in people if who.user_id},
        paused=snapshot.paused,
        attributes=_attributes(project, snapshot),
        price=float(project.price) or None,
        currency=project.currency,
        checked=(audited.right, audited.checked) if audited else (0, 0),
        failed_exams=np.array([failed[who.pk] for who in people], float),
    )


def _gold_for(question: str, snapshot: Snapshot) -> dict[int, list[Any]]:
    return {
        task: labels
        for task, accepted in snapshot.gold.items()
        if (labels := [one[question] for one in accepted if question in one])
    }


def _work(project: Project, snapshot: Snapshot) -> Work:
    rows = project.answers.filter(stands=True).values_list("pk", "created_at")
    times = {pk: at.timestamp() for pk, at in rows.iterator(20_000)}
    submitted = np.array([times.get(pk, np.nan) for pk in snapshot.log.id.tolist()])
    return Work(snapshot.log.worker, snapshot.log.seconds, submitted)


def _attributes(project: Project, snapshot: Snapshot) -> dict[str, list[Any]]:
    known = dict(project.attributes.values_list("annotator", "values"))
    names = sorted({name for values in known.values() for name in values})
    return {name: [known.get(who.pk, {}).get(name) for who in snapshot.people] for name in names}
