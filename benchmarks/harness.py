"""What the server benchmarks share: the tests' private servers, and big projects made quickly."""

import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

import psycopg

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

import chaos
import servers
import team

__all__ = ["chaos", "database_of", "grow", "servers", "team"]


@contextmanager
def database_of(server):
    if port := server.env.get("POSTGRE_PORT"):
        name = server.env.get("POSTGRE_NAME", "postgres")
        database = psycopg.connect(host="127.0.0.1", port=port, user="postgres", dbname=name)
    else:
        database = sqlite3.connect(server.data_dir / servers.DATABASE, timeout=60)
    with closing(database):
        yield database
        database.commit()


def _clone(database, table, where, copies, **values):
    """Copy one row. `values` are SQL in which `n` counts the copies from 0."""
    columns = [c[0] for c in database.execute(f"SELECT * FROM {table} LIMIT 0").description]
    names = ", ".join(f'"{column}"' for column in columns if column != "id")
    cells = ", ".join(values.get(column, f'"{column}"') for column in columns if column != "id")
    first = database.execute(f"SELECT max(id) + 1 FROM {table}").fetchone()[0]
    counter = (
        f"WITH RECURSIVE c(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c WHERE n < {copies - 1})"
    )
    database.execute(
        f"INSERT INTO {table} ({names}) {counter} SELECT {cells} FROM c, {table} WHERE {where}"
    )
    return database.execute(f"SELECT min(id) FROM {table} WHERE id >= {first}").fetchone()[0]


def grow(server, lead, tasks, each, **fields):
    """A two-class project with `each` simulated answers on every task, 80% of them right.

    A task's truth is the class at its id modulo 2.
    """
    project = lead.create_project(f"Pets {uuid4().hex[:8]}", team.config(), **fields)
    made = lead.import_tasks(project, [{"data": {"text": "A pet"}}] * 2)
    models = [
        lead.submit(task, team.choice(name), lead_time=5).json()["id"]
        for task, name in zip(made, team.CLASSES, strict=True)
    ]
    with database_of(server) as database:
        people = 200
        name = f"'stored-{project}-' || n || '@example.com'"
        author = _clone(
            database, "htx_user", f"id = {lead.id}", people, email=name, is_superuser="false"
        )
        counts = {"total_annotations": str(each), "inner_id": "n + 3"}
        first = _clone(database, "task", f"id = {made[0]}", tasks - 2, **counts)
        task, who = (
            f"{first} + n / {each}",
            f"{author} + (n / {each} * 7 + n % {each} * (1 + n / 997 % 19)) % {people}",
        )
        wrong = "CASE WHEN CAST(n AS bigint) * n % 1000003 * 7919 % 1009 < 202 THEN 1 ELSE 0 END"
        results = [f"(SELECT result FROM task_completion WHERE id = {pk})" for pk in models]
        result = f"CASE ({task} + {wrong}) % 2 WHEN 0 THEN {results[0]} ELSE {results[1]} END"
        answer = {"task_id": task, "completed_by_id": who, "updated_by_id": who, "result": result}
        _clone(
            database,
            "task_completion",
            f"id = {models[0]}",
            (tasks - 2) * each,
            unique_id="NULL",
            **answer,
        )
        if server.env.get("POSTGRE_PORT"):
            database.execute("ANALYZE")
    return project
