"""Which of a project's tasks a cell of a gold file means."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias
from urllib.parse import unquote

from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.kinds.base import TaskData

ProjectTask: TypeAlias = tuple[int, TaskData]

MOST_KEPT = 5
_FILE_NAME = re.compile(r"\.\w{1,5}$")
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def match_key(cell: Any) -> str:
    return " ".join(name_key(cell).split()).replace("\\", "/").removeprefix("./")


def match_tasks(
    cells: Iterable[Any], tasks: Iterable[ProjectTask], field: str | None
) -> Mapping[str, list[ProjectTask]]:
    """By `match_key`, the first few tasks that each cell could mean. With no field, cells are ids.

    A task that equals the cell outranks those whose path only ends with it.
    """
    wanted = set(map(match_key, cells))
    equal: dict[str, list[ProjectTask]] = {}
    ending: dict[str, list[ProjectTask]] = {}
    for task in tasks:
        value = task[0] if field is None else task[1].get(field)
        if value is None:
            continue
        key = match_key(value)
        for found, keys in ((equal, {key}), (ending, set(_path_endings(key)))):
            for match in keys & wanted:
                if len(found.setdefault(match, [])) < MOST_KEPT:
                    found[match].append(task)
    return ending | equal


def _path_endings(address: str) -> Iterator[str]:
    """`b.jpg` and `a/b.jpg` for `https://host/a/b.jpg?signature`."""
    path = address.split("?d=")[-1].split("?")[0]  # Local storage puts the path in the query.
    if "/" not in address or len(path) > 2000 or not _FILE_NAME.search(path):
        return
    for spelling in (path, unquote(path)):
        parts = spelling.split("/")
        yield from ("/".join(parts[start:]) for start in range(len(parts)))
        if "upload" in parts:  # Label Studio puts a random prefix on an uploaded file's name.
            yield _UPLOAD_PREFIX.sub("", parts[-1])
