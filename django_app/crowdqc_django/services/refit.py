"""Fitting a project and publishing the result, so that no older fit overwrites a newer one."""

from collections import Counter
from itertools import islice
from typing import Any

import numpy as np
from django.utils import timezone

from crowdqc_django.models import Project
from crowdqc_django.services import enrolment, reports
from crowdqc_django.services.creative import handover
from crowdqc_django.services.creative.links import links_of
from crowdqc_django.services.fitting import Fit, fit_project
from crowdqc_django.services.ledger import locked
from crowdqc_django.services.people_results import PeopleResults
from crowdqc_django.services.snapshot import take_snapshot
from crowdqc_django.services.task_results import changed_results, write_results
from crowdqc_plugin.assessment import STATUSES

WINDOW_TASKS = 1000
"""A quick refit of a large project sees this many tasks, the latest to change."""

_WRITE_BATCH = 500
_MOST_TABLE_ROWS = 1000


def refit_all(project_id: int) -> None:
    """Fit from nothing, so that the result does not depend on the order of past events."""
    project = Project.objects.get(pk=project_id)
    if project.check_wanted > project.checked or project.tasks.filter(unsynced=True).exists():
        return
    fit = fit_project(project, take_snapshot(project))
    as_of, people = fit.snapshot.changes, PeopleResults(fit)
    results = changed_results(project, fit, range(len(fit.snapshot.tasks)))
    while batch := list(islice(results, _WRITE_BATCH)):
        with locked(project_id) as project:
            if not _is_newest(project, as_of):
                return
            write_results(project, batch, as_of)
    handover.after_fit(project, fit.contest)
    summary = _summary(fit)
    with locked(project_id) as project:
        if _is_newest(project, as_of):
            if reports.summary(project)["questions"].keys() - fit.questions.keys():
                project.labels.exclude(question__in=list(fit.questions)).delete()
            reports.store_summary(project, summary, as_of)
            people.write(project)
            enrolment.recount(project)
            project.settled = as_of
            _mark_published(project, as_of)


def _is_newest(project: Project, as_of: int) -> bool:
    project.publishing = max(project.publishing, as_of)
    return project.publishing == as_of


def refit_recent(project_id: int) -> None:
    """Update the tasks that changed, from a fit whose size does not grow with the project."""
    project = Project.objects.get(pk=project_id)
    latest = project.tasks.order_by("-changed").values_list("pk", "changed", "unsynced")
    window = list(latest[:WINDOW_TASKS])
    touched = {
        pk for pk, changed, unsynced in window if changed > project.published and not unsynced
    }
    as_of, results, people = project.changes, [], None
    # Linked projects feed each other from full fits only, and a backfill ends in one.
    links = links_of(project)
    needs_full = links.review or links.serves or project.tasks.filter(unsynced=True).exists()
    if touched and not needs_full:
        fit = fit_project(project, take_snapshot(project, [pk for pk, _, _ in window]))
        codes = [code for code, task in enumerate(fit.snapshot.tasks) if task.id in touched]
        results, people = list(changed_results(project, fit, codes)), PeopleResults(fit)
    overflowed = len(window) == WINDOW_TASKS and window[-1][1] > project.published
    with locked(project_id) as project:
        if project.published >= as_of:
            return
        write_results(project, results, as_of)
        if people:
            people.write(project)
        if overflowed or needs_full:
            project.wide_change = max(project.wide_change, as_of)
        _mark_published(project, as_of)


def _mark_published(project: Project, as_of: int) -> None:
    project.published, project.published_at = max(project.published, as_of), timezone.now()
    if project.wide_change <= project.settled:
        project.behind_since = project.published_at if project.pending else None


def _summary(fit: Fit) -> dict[str, Any]:
    questions = {}
    for name, found in fit.questions.items():
        voted = (found.votes > 0) & (found.status != STATUSES.index("gold"))
        counts = Counter(found.status.tolist())
        questions[name] = {
            "statuses": {status: counts[code] for code, status in enumerate(STATUSES)},
            "votes": int(found.votes[voted].sum()),
            "expected_accuracy": float(found.consensus.confidence[voted].mean())
            if voted.any()
            else None,
            "warnings": list(found.consensus.warnings),
            "tables": {
                table: {column: list(cells[:_MOST_TABLE_ROWS]) for column, cells in columns.items()}
                for table, columns in found.consensus.tables.items()
            },
        }
    return {
        "questions": questions,
        "answers": len(fit.snapshot.log.id),
        "wanted": int(np.sum(fit.plan.wanted)),
    }
