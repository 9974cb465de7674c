"""Writes of many rows, several times faster than building a model instance for each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.db import connection, connections, models

T = TypeVar("T")

_PLAIN = (models.IntegerField, models.FloatField, models.BooleanField, models.ForeignKey)


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def insert_rows(
    model: type[models.Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    replacing: Sequence[str] = (),
) -> None:
    """Fields that are not named need a database default. `replacing` names a unique key."""
    columns, marks = _columns(model, names), ", ".join(["%s"] * len(names))
    sql = f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({marks})"
    if replacing:
        changes = ", ".join(f"{column} = excluded.{column}" for column in columns)
        sql += f" ON CONFLICT ({', '.join(_columns(model, replacing))}) DO UPDATE SET {changes}"
    _run(sql, model, names, rows)


def update_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Each row holds the values of `names` and then its id."""
    changes = ", ".join(f"{column} = %s" for column in _columns(model, names))
    _run(f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", model, [*names, "id"], rows)


def save_fields(instances: Sequence[models.Model], names: Sequence[str]) -> None:
    if instances:
        rows = ([*(getattr(one, name) for name in names), one.pk] for one in instances)
        update_rows(type(instances[0]), names, rows)


def _fields(model: type[models.Model], names: Sequence[str]) -> list[Any]:
    return [model._meta.get_field(name) for name in names]


def _columns(model: type[models.Model], names: Sequence[str]) -> list[str]:
    return [connection.ops.quote_name(field.column) for field in _fields(model, names)]


def _run(
    sql: str, model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    database = connections["default"]
    adapted = [(at, f) for at, f in enumerate(_fields(model, names)) if not isinstance(f, _PLAIN)]
    prepared = [list(row) for row in rows]
    for row in prepared:
        for at, field in adapted:
            row[at] = field.get_db_prep_save(row[at], database)
    if prepared:
        with database.cursor() as cursor:
            cursor.executemany(sql, prepared)
