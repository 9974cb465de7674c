"""Label Studio's projects as a whole: which there are, and what their tasks hold."""

from typing import Any

from django.db.models import QuerySet
from projects.models import Project, ProjectSummary
from tasks.models import Task


def organizations_by_project() -> dict[int, int | None]:
    return dict(Project.objects.values_list("pk", "organization_id"))


def data_fields(project_id: int) -> list[str]:
    summaries = ProjectSummary.objects.filter(project_id=project_id)
    return sorted(summaries.values_list("all_data_columns", flat=True).first() or ())


def task_rows(project_id: int) -> QuerySet[Any]:
    """For a copy that is made inside the database."""
    rows: QuerySet[Any] = Task.objects.filter(project_id=project_id).order_by()
    return rows
