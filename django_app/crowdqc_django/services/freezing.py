"""Snapshots of a project's labels, which nothing that happens later can change."""

from typing import Any

from django.db import connection, models
from django.db.models import QuerySet, Value

from crowdqc_django.exports.sources import Source
from crowdqc_django.host import projects
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Mode
from crowdqc_django.models.records import FrozenExport, FrozenLabel, FrozenTask
from crowdqc_django.selectors.exporting import accuracy
from crowdqc_django.services.ledger import locked, record
from crowdqc_django.services.task_results import LabelRow
from crowdqc_plugin.errors import CrowdqcError

MOST_SNAPSHOTS = 100


def freeze(project_id: int, actor: User, name: str) -> FrozenExport:
    with locked(project_id) as project:
        if project.mode == Mode.OFF:
            raise CrowdqcError("crowdqc is off in this project, so it has no labels to freeze.")
        if project.snapshots.filter(name=name).exists():
            raise CrowdqcError(f"There is already a snapshot named {name!r}.")
        if project.snapshots.count() >= MOST_SNAPSHOTS:
            raise CrowdqcError(f"A project keeps {MOST_SNAPSHOTS} snapshots at most. Delete one.")
        snapshot = project.snapshots.create(
            name=name,
            created_by=actor.email,
            config=project.config,
            questions=project.questions,
            pending=project.pending,
            accuracy=accuracy(project),
        )
        tasks = {"number": "pk", "data": "data"}
        snapshot.task_count = _copy(projects.task_rows(project_id), tasks, FrozenTask, snapshot)
        labels = {"number": "task__number"} | {name: name for name in LabelRow._fields}
        _copy(project.labels.all(), labels, FrozenLabel, snapshot)
        snapshot.save(update_fields=["task_count"])
        record(project, actor, "snapshot frozen", name, snapshot=snapshot.pk)
        return snapshot


def discard(project_id: int, actor: User, snapshot_id: int) -> None:
    with locked(project_id) as project:
        snapshot = Source.of(project, snapshot_id).snapshot
        assert snapshot
        record(project, actor, "snapshot deleted", snapshot.name, snapshot=snapshot.pk)
        snapshot.delete()


def _copy(
    rows: QuerySet[Any], fields: dict[str, str], into: type[models.Model], snapshot: FrozenExport
) -> int:
    """In one statement, because annotators wait for the lock meanwhile."""
    keys = Value(snapshot.project_id), Value(snapshot.pk)
    select, values = rows.values_list(*fields.values(), *keys).query.sql_with_params()
    columns = ", ".join(map(connection.ops.quote_name, [*fields, "project_id", "snapshot_id"]))
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {into._meta.db_table} ({columns}) {select}", values)
        return int(cursor.rowcount)
