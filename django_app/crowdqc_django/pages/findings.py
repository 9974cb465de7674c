"""Sections of findings as HTML, with each number linked to its tasks."""

from collections.abc import Sequence
from functools import partial

from crowdqc_django.models import Project
from crowdqc_django.pages.base import address
from crowdqc_plugin.insights.blocks import Section, Target
from crowdqc_plugin.insights.html import render_sections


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
