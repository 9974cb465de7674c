"""Making projects and tasks in Label Studio."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Max
from projects.models import Project
from rest_framework.exceptions import ValidationError
from tasks.models import Task

from crowdqc_django.host.accounts import User
from crowdqc_plugin.errors import CrowdqcError


def own_address() -> str:
    """What Label Studio starts the address of its files with. Often nothing."""
    return str(getattr(settings, "HOSTNAME", ""))


def create_project(
    source_id: int, creator: User, title: str, config: str, about: str, skippable: bool
) -> int:
    """A project beside `source_id`, with its instructions."""
    try:
        Project.validate_label_config(config)
    except ValidationError as error:
        raise CrowdqcError(f"Label Studio refused the new project's config: {error}") from error
    source = Project.objects.get(pk=source_id)
    project = Project.objects.create(
        title=title[: Project._meta.get_field("title").max_length],
        description=about,
        label_config=config,
        organization_id=source.organization_id,
        created_by=creator,
        show_skip_button=skippable,
        color=source.color,
        expert_instruction=source.expert_instruction,
    )
    return int(project.pk)


def create_tasks(
    project_id: int, rows: Sequence[dict[str, Any]]
) -> list[tuple[int, datetime, bool]]:
    """The new tasks in order, as `enrolment.enrol` takes them."""
    project = Project.objects.get(pk=project_id)
    last = project.tasks.aggregate(last=Max("inner_id"))["last"] or 0
    tasks = Task.objects.bulk_create(
        Task(project=project, data=data, inner_id=number)
        for number, data in enumerate(rows, last + 1)
    )
    project.summary.update_data_columns(tasks)
    return [(task.pk, task.created_at, False) for task in tasks]
