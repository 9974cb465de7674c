"""A worker's report, as pages and the API give it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from crowdqc_django.models import Project
from crowdqc_django.selectors import overview
from crowdqc_django.services import reports


@dataclass(frozen=True)
class Findings:
    result: Any = None
    error: str = ""
    built_at: datetime | None = None
    behind: bool = True


def findings(project: Project, builder: Callable[..., Any], **arguments: Any) -> Findings:
    """Nothing is asked for during a backfill, which would give findings on part of the answers."""
    if overview.tasks_to_read(project):
        return Findings()
    report = reports.request(project.pk, builder, **arguments)
    behind = report.wanted or report.as_of < project.changes
    return Findings(report.result, report.error, report.built_at, behind)
