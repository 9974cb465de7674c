"""Reading Label Studio's projects, tasks and annotations."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Exists, OuterRef, Q, QuerySet
from projects.models import Project
from tasks.models import Annotation, Prediction, Task
from webhooks.models import Webhook


class HostProject(NamedTuple):
    organization_id: int | None
    title: str | None
    config: str | None
    creator_id: int | None


class HostTask(NamedTuple):
    created_at: datetime
    data: dict[str, Any]


class HostAnnotation(NamedTuple):
    id: int
    task_id: int
    author_id: int | None
    editor_id: int | None
    result: Any
    skipped: bool
    seconds: float | None
    created_at: datetime
    updated_at: datetime


def project(project_id: int) -> HostProject | None:
    rows = Project.objects.filter(pk=project_id)
    fields = ("organization_id", "title", "label_config", "created_by_id")
    return next((HostProject(*row) for row in rows.values_list(*fields)), None)


def project_size(project_id: int) -> int:
    return sum(int(m.objects.filter(project_id=project_id).count()) for m in (Task, Annotation))


def tasks(project_id: int, task_ids: Collection[int]) -> dict[int, HostTask]:
    # By id alone, because SQLite would otherwise walk the project's whole index.
    rows = Task.objects.filter(pk__in=task_ids).values_list(
        "project_id", "pk", "created_at", "data"
    )
    return {pk: HostTask(at, data) for home, pk, at, data in rows if home == project_id}


def all_task_data(project_id: int) -> Iterator[tuple[int, dict[str, Any]]]:
    rows = Task.objects.filter(project_id=project_id).order_by("pk").values_list("pk", "data")
    yield from rows.iterator(2000)


def annotations(task_ids: Collection[int], author_id: int | None = None) -> list[HostAnnotation]:
    rows = Annotation.objects.filter(task_id__in=task_ids).order_by()
    if author_id is not None:
        rows = rows.filter(completed_by_id=author_id)
    fields = ("completed_by_id", "updated_by_id", "result", "was_cancelled", "lead_time")
    values = rows.values_list("pk", "task_id", *fields, "created_at", "updated_at")
    return sorted(HostAnnotation(*row) for row in values)


def predictions(task_ids: Collection[int], model_version: str) -> list[HostAnnotation]:
    """As annotations with negative ids."""
    rows = Prediction.objects.filter(task_id__in=task_ids, model_version=model_version)
    return [
        HostAnnotation(-pk, task_id, None, None, result, False, None, *times)
        for pk, task_id, result, *times in rows.values_list(
            "pk", "task_id", "result", "created_at", "updated_at"
        )
    ]


def ground_truth(project_id: int, task_ids: Collection[int] | None = None) -> dict[int, list[Any]]:
    """The results that Label Studio flags as ground truth, by task."""
    rows = Annotation.objects.filter(project_id=project_id, ground_truth=True, was_cancelled=False)
    if task_ids is not None:
        rows = rows.filter(task_id__in=task_ids)
    found: dict[int, list[Any]] = {}
    for task_id, result in rows.order_by("pk").values_list("task_id", "result"):
        found.setdefault(task_id, []).append(result)
    return found


def unknown_tasks(
    project_id: int, known: QuerySet[Any], among: Collection[int] | None = None
) -> list[tuple[int, datetime, bool]]:
    """Id, creation time and whether it has annotations, for each task that `known` lacks."""
    rows = Task.objects.filter(**{"project_id": project_id} if among is None else {"pk__in": among})
    rows = rows.exclude(Exists(known.filter(host_id=OuterRef("pk"))))
    rows = rows.annotate(annotated=Exists(Annotation.objects.filter(task_id=OuterRef("pk"))))
    return list(rows.order_by("pk").values_list("pk", "created_at", "annotated"))


def task_exists(project_id: int) -> Exists:
    """Whether the outer query's task is still there, and not a new one with its id."""
    same = Task.objects.filter(pk=OuterRef("host_id"), created_at=OuterRef("host_created_at"))
    return Exists(same.filter(project_id=project_id))


def tasks_that_differ(project_id: int, log: QuerySet[Any], model_version: str) -> set[int]:
    """Tasks whose annotations or counted predictions are not as `log` has them."""
    sources = [
        (1, Annotation.objects.all(), log.filter(annotation_id__gt=0)),
        (
            -1,
            Prediction.objects.filter(model_version=model_version or None).exclude(
                model_version=None
            ),
            log.filter(annotation_id__lt=0),
        ),
    ]
    differing: set[int] = set()
    for sign, rows, logged in sources:
        twin = log.model.objects.filter(
            annotation_id=OuterRef("pk") * sign, host_updated_at=OuterRef("updated_at")
        )
        unlogged = rows.filter(project_id=project_id).exclude(Exists(twin))
        differing.update(unlogged.values_list("task_id", flat=True))
        original = rows.filter(
            pk=OuterRef("annotation_id") * sign, task_id=OuterRef("task__host_id")
        )
        differing.update(logged.exclude(Exists(original)).values_list("task__host_id", flat=True))
    return differing - {None}


def has_outlets(project_id: int, organization_id: int | None) -> bool:
    """Whether a webhook or an export storage is sent the project's annotations."""
    reach = Q(project_id=project_id) | Q(project=None, organization_id=organization_id)
    storages = (
        model._default_manager.filter(project_id=project_id)
        for model in apps.get_app_config("io_storages").get_models()
        if model.__name__.endswith("ExportStorage")
    )
    return any(rows.exists() for rows in (Webhook.objects.filter(reach, is_active=True), *storages))
