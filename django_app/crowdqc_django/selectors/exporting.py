"""What a lead should know of the labels before taking them away."""

from dataclasses import asdict
from typing import Any

from django.db.models import Count

from crowdqc_django.models import Project
from crowdqc_django.selectors.audit import measured_accuracy


def accuracy(project: Project) -> dict[str, Any] | None:
    """The audit's finding as plain data, which a snapshot can keep."""
    found = measured_accuracy(project)
    return asdict(found) if found else None


def status_counts(project: Project) -> dict[str, int]:
    """Tasks by status, the commonest first."""
    live = project.tasks.filter(host_id__isnull=False)
    return dict(live.values_list("status").annotate(n=Count("*")).order_by("-n"))
