"""Prometheus gauges. They are read from the database, so every web process gives the same."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import Count, QuerySet
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from crowdqc_django.models import Annotator, Lane, Mode, Project, Task
from crowdqc_django.operations import heartbeats
from crowdqc_django.operations.diagnosis import lag_seconds
from crowdqc_django.operations.heartbeats import Role

_OF_PROJECT = {
    "pending_changes": ("pending", "Changes that results do not reflect yet."),
    "budget_spent_labels": ("spent", "Labels paid for."),
    "budget_reserved_labels": ("reserved", "Labels handed out and not yet answered."),
    "budget_left_labels": ("labels_left", "Labels that the caps still allow; absent with no cap."),
    "budget_spent_money": ("spent_money", "Money paid, in the project's currency."),
}


class Gauges(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        projects = list(Project.objects.exclude(mode=Mode.OFF).defer("config").order_by("pk"))
        yield from _of_projects(projects)
        yield from _of_jobs()


def _of_projects(projects: list[Project]) -> Iterator[GaugeMetricFamily]:
    now = timezone.now()
    lags = {project.pk: lag_seconds(project, now) for project in projects}
    yield _gauge("lag_seconds", "How long the oldest pending change has waited.", "project", lags)
    for name, (field, text) in _OF_PROJECT.items():
        yield _gauge(name, text, "project", {p.pk: getattr(p, field) for p in projects})
    counted: dict[str, tuple[str, QuerySet[Any]]] = {
        "open_tasks": ("Tasks in the work queue.", Task.objects.filter(place__isnull=False)),
        "paused_annotators": ("People who are paused.", Annotator.objects.exclude(pause="")),
    }
    for name, (text, rows) in counted.items():
        counts = dict(rows.order_by().values_list("project").annotate(Count("pk")))
        yield _gauge(name, text, "project", {p.pk: counts.get(p.pk, 0) for p in projects})


def _of_jobs() -> Iterator[GaugeMetricFamily]:
    lanes = list(Lane.objects.exclude(project__mode=Mode.OFF).order_by("pk"))
    waiting = [lane.name for lane in lanes if lane.ticket and not lane.running]
    depths = {name: waiting.count(name) for name in Lane.Name.values}
    yield _gauge("queue_depth", "Jobs that wait for a worker.", "lane", depths)
    ended = {(lane.project_id, lane.name): lane for lane in lanes if lane.finished_at}
    seconds = {key: lane.seconds for key, lane in ended.items()}
    yield _gauge("fit_seconds", "How long the last job took.", "project lane", seconds)
    failed = {key: bool(lane.error) for key, lane in ended.items()}
    yield _gauge("job_failing", "1 if the last job failed.", "project lane", failed)
    alive = {role.value: heartbeats.alive(role).count() for role in (Role.WORKER, Role.SCHEDULER)}
    yield _gauge("processes", "Processes with a recent heartbeat.", "role", alive)


def _gauge(name: str, text: str, labels: str, values: Mapping[Any, Any]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"crowdqc_{name}", text, labels=labels.split())
    for key, value in values.items():
        if value is not None:
            parts = key if isinstance(key, tuple) else (key,)
            gauge.add_metric([str(part) for part in parts], float(value))
    return gauge
