"""Consensus, confidence, status and gold as Data Manager columns."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from core.current_request import get_current_request
from data_manager.functions import get_all_columns, preprocess_field_name
from django.core.exceptions import ValidationError as BadValue
from django.db.models import OuterRef, Subquery
from rest_framework.exceptions import ValidationError

from crowdqc_django.host.accounts import User
from crowdqc_django.host.grid_access import caller_leads, mode_for
from crowdqc_django.models import Mode, Task
from crowdqc_plugin.assessment import STATUSES


class Column(NamedTuple):
    field: str
    title: str
    type: str
    help: str


COLUMNS = {
    "crowdqc_consensus": Column("consensus", "Consensus", "String", "The label that crowdqc gives"),
    "crowdqc_confidence": Column(
        "confidence", "Confidence", "Number", "The chance that the consensus is right, from 0 to 1"
    ),
    "crowdqc_status": Column("status", "Label status", "String", f"One of {', '.join(STATUSES)}"),
    "crowdqc_gold": Column("is_gold", "Gold", "Boolean", "Whether the task tests annotators"),
}


def columns(project: Any, user: User = None) -> Any:
    stock = get_all_columns(project, user)
    if mode_for(user, project.pk) == Mode.OFF:
        return stock
    ours = [
        {
            "id": name,
            "title": column.title,
            "type": column.type,
            "help": column.help,
            "target": "tasks",
            "visibility_defaults": {"explore": True, "labeling": False},
            "project_defined": False,
        }
        for name, column in COLUMNS.items()
    ]
    # Straight after the id, where they show without scrolling.
    after = 1 + [(c["id"], c.get("parent")) for c in stock["columns"]].index(("id", None))
    stock["columns"][after:after] = ours
    return stock


def with_values(to_representation: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps the grid's serializer. One query serves a whole page."""

    @wraps(to_representation)
    def represent(serializer: Any, task: Any) -> Any:
        row = to_representation(serializer, task)
        if caller_leads(task.project_id):
            if "crowdqc_values" not in serializer.context:
                page = serializer.parent.instance if serializer.parent else [task]
                serializer.context["crowdqc_values"] = _values(task.project_id, page)
            row.update(serializer.context["crowdqc_values"].get(task.pk, dict.fromkeys(COLUMNS)))
        return row

    return represent


def _values(project_id: int, page: Any) -> dict[int, dict[str, Any]]:
    rows = Task.objects.filter(project=project_id, host_id__in=[task.pk for task in page])
    found = rows.values_list("host_id", *(column.field for column in COLUMNS.values()))
    return {pk: dict(zip(COLUMNS, values, strict=True)) for pk, *values in found}


def with_filters(prepared: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps the one method through which every filter and ordering passes, saved or inline."""

    @wraps(prepared)
    def prepare(tasks: Any, prepare_params: Any = None) -> Any:
        params = prepare_params
        filtered = _filtered_on(params) if params else set()
        used = filtered | set(map(_column_in, params.ordering[:1] if params else ())) - {""}
        if not used:
            return prepared(tasks, params)
        if params.is_multi_project or not caller_leads(params.project):
            # To a write, such as "delete tasks", a dropped filter would mean every task.
            writing = getattr(get_current_request(), "method", None) != "GET"
            return prepared(tasks.none() if filtered and writing else tasks, _without_ours(params))
        row = Task.objects.filter(project=params.project, host_id=OuterRef("pk"))
        tasks = tasks.annotate(**{name: Subquery(row.values(COLUMNS[name].field)) for name in used})
        try:
            return _in_stable_order(prepared(tasks, params))
        except (ValueError, TypeError, AttributeError, BadValue) as error:
            raise ValidationError("A filter's value does not suit its column.") from error

    return prepare


def _in_stable_order(tasks: Any) -> Any:
    """Many tasks share a status, and pages must neither repeat nor lose any of them."""
    return tasks.order_by(*tasks.query.order_by, "id")


def _column_in(reference: str) -> str:
    """Which of crowdqc's columns a filter or an ordering names, if any."""
    if "data." in reference:
        return ""
    name, _ = preprocess_field_name(reference, None)
    return name if name in COLUMNS else ""


def _filtered_on(params: Any) -> set[str]:
    lines = params.filters.items if params.filters else ()
    parts = (part for line in lines for part in (line, line.child_filter) if part)
    return {_column_in(part.filter) for part in parts} - {""}


def _without_ours(params: Any) -> Any:
    lines = [
        line.model_copy(update={"child_filter": None})
        if line.child_filter and _column_in(line.child_filter.filter)
        else line
        for line in (params.filters.items if params.filters else ())
        if not _column_in(line.filter)
    ]
    return params.model_copy(
        update={
            "filters": params.filters.model_copy(update={"items": lines}) if lines else None,
            "ordering": [name for name in params.ordering if not _column_in(name)],
        }
    )
