"""Which projects a request is about.

An anchor gives the projects that a route is confined to, and nothing if it reaches the whole
organisation. Whatever else the request names is only ever added to that.
"""

import posixpath
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from data_import.models import FileUpload
from django.apps import apps
from django.conf import settings as django_settings

from crowdqc_django.host.gate.call import Call

settings: Any = django_settings
"""With Label Studio's own names, which the type checker does not know."""

Anchor = Callable[[Call], set[int]]

NOWHERE = 0
"""Stands for the project of something that does not exist, which the view will report."""
UNREADABLE = -1
"""Stands for an id that a view might read differently, and so for any project."""

_NAMED = {
    "project": None,
    "task__project": None,
    "task": "tasks.Task",
    "view": "data_manager.View",
    "annotation": "tasks.Annotation",
    "annotation_id": "tasks.Annotation",
    "parent_annotation": "tasks.Annotation",
    "parent_prediction": "tasks.Prediction",
    "draft_id": "tasks.AnnotationDraft",
    "file_upload": "data_import.FileUpload",
    "import_pk": "projects.ProjectImport",
    "reimport_pk": "projects.ProjectReimport",
}
_VIA_TASK = ("tasks.AnnotationDraft", "tasks.Annotation", "tasks.Prediction")


def projects_of(model: str | None, values: Iterable[Any]) -> set[int]:
    """The projects of some objects. With no model, the values are projects' ids."""
    try:
        ids = {int(value) for value in values}
    except (TypeError, ValueError, OverflowError):
        return {UNREADABLE}
    if any(not 0 <= pk < 2**31 for pk in ids):
        return {NOWHERE if model else UNREADABLE} | projects_of(
            model, (i for i in ids if 0 <= i < 2**31)
        )
    if model is None or not ids:
        return ids
    column = "task__project_id" if model in _VIA_TASK else "project_id"
    found = apps.get_model(model).objects.filter(pk__in=ids).values_list(column, flat=True)
    # What belongs to no project, such as an organisation's webhook, sees them all.
    return {UNREADABLE if project is None else project for project in found} or {NOWHERE}


def also_named(call: Call, with_body: bool) -> set[int]:
    sources = [call.kwargs, call.request.GET, *([call.body] if with_body else [])]
    return {
        project
        for source in sources
        for name in _NAMED.keys() & source.keys()
        for project in projects_of(_NAMED[name], call.values(name, source))
    }


def organisation(call: Call) -> set[int]:
    return set()


def in_url(model: str | None = None, name: str = "pk") -> Anchor:
    return lambda call: projects_of(model, call.values(name, call.kwargs))


def in_query(*names: str) -> Anchor:
    return lambda call: _named(call, names, call.request.GET)


def in_body(*names: str) -> Anchor:
    return lambda call: _named(call, names, call.body)


def _named(call: Call, names: Iterable[str], source: Any) -> set[int]:
    # The last value of a repeated name is the one that counts, and a blank one filters nothing.
    given = (name for name in names if source.get(name) not in (None, ""))
    return {p for name in given for p in projects_of(_NAMED[name], call.values(name, source))}


def collection(
    model: str | None, listed_by: tuple[str, ...] = ("project",), made_by: str = "project"
) -> Anchor:
    """A usual resource: one object by its id, a list by a filter, a new one by its body."""

    def anchor(call: Call) -> set[int]:
        if "pk" in call.kwargs:
            return in_url(model)(call)
        return (in_body(made_by) if call.request.method == "POST" else in_query(*listed_by))(call)

    return anchor


def connection(anchor: Anchor) -> Anchor:
    """A storage or an ML backend. Pointing one somewhere reaches past its own project.

    A storage can read another project's exports with the server's credentials, and Label Studio
    sends an ML backend the token of whoever created the project.
    """
    return lambda call: anchor(call) if call.request.method in ("GET", "HEAD", "DELETE") else set()


def storage(call: Call) -> set[int]:
    serializer = getattr(call.view.cls, "serializer_class", None)
    serializer = call.view.initkwargs.get("serializer_class", serializer)
    return collection(serializer.Meta.model._meta.label if serializer else None)(call)


def state_entity(call: Call) -> set[int]:
    models = {"project": None, "task": "tasks.Task", "annotation": "tasks.Annotation"}
    name = call.kwargs["entity_name"]
    return projects_of(models[name], [call.kwargs["entity_id"]]) if name in models else set()


def upload_path(call: Call) -> str:
    if "filename" in call.kwargs:
        return f"{settings.UPLOAD_DIR.rstrip('/')}/{call.kwargs['filename']}"
    return unquote(call.request.GET.get("filepath", ""))


def upload(call: Call) -> set[int]:
    uploads = FileUpload.objects.filter(file=upload_path(call))
    return set(uploads.values_list("project_id", flat=True)) or {NOWHERE}


def local_path(call: Call) -> str:
    return posixpath.normpath(call.request.GET.get("d", "")).lstrip("/")


def local_file(call: Call) -> set[int]:
    """Every project that reads from or exports to a folder that holds the file."""
    file = Path(settings.LOCAL_FILES_DOCUMENT_ROOT, local_path(call)).resolve()
    return {
        project
        for model in ("io_storages.LocalFilesImportStorage", "io_storages.LocalFilesExportStorage")
        for project, folder in apps.get_model(model).objects.values_list("project_id", "path")
        if folder and file.is_relative_to(Path(folder).resolve())
    } or {NOWHERE}


def tab(call: Call) -> set[int]:
    """An annotator's tab has the id 0 and is stored nowhere, so the request names its project."""
    if call.kwargs.get("pk") == "0" or call.request.method == "DELETE" and "pk" not in call.kwargs:
        return in_body("project")(call) or in_query("project")(call)
    return collection("data_manager.View")(call)
