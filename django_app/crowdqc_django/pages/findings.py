"""A worker's report, as a page shows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from crowdqc_django.models import Project
from crowdqc_django.pages.base import address
from crowdqc_django.selectors import overview
from crowdqc_django.services import reports
from crowdqc_plugin.insights.blocks import Section, Target
from crowdqc_plugin.insights.html import render_sections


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


def drawn(project: Project, sections: Sequence[Section] | None) -> str:
    return render_sections(sections or (), partial(_link, project))


def _link(project: Project, target: Target) -> str | None:
    if "worker" in target:
        user = target["worker"]
        return address(project, "person", user) if isinstance(user, int) else None
    if "statuses" in target:
        question = target.get("question", "")
        return address(project, "tasks", status=target["statuses"], question=question)
    if target["count"] == 1:
        return address(project, "task", *target["tasks"])
    return address(project, "tasks", ids=",".join(map(str, target["tasks"])), of=target["count"])
