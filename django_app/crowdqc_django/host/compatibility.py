"""Whether the installed Label Studio, and the operator's settings, are as crowdqc needs them.

Label Studio promises nothing about what is used here, and its patch releases have changed it.
"""

import ast
import inspect
from collections.abc import Iterator
from importlib.metadata import requires, version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.checks import CheckMessage
from django.core.exceptions import FieldError
from django.urls import Resolver404, URLResolver, get_resolver, resolve
from packaging.requirements import Requirement

from crowdqc_django.operations.findings import Fault

GATE = "crowdqc_django.host.gate.middleware.Gate"

_FIELDS = {
    "users.User": "email date_joined is_superuser is_staff active_organization",
    "organizations.Organization": "created_by",
    "organizations.OrganizationMember": "user organization deleted_at",
    "projects.Project": "organization title label_config created_by expert_instruction"
    " description color summary",
    "projects.ProjectSummary": "project all_data_columns",
    "tasks.Task": "project data created_at inner_id",
    "tasks.Annotation": "task project result completed_by updated_by was_cancelled ground_truth"
    " lead_time created_at updated_at",
    "tasks.AnnotationDraft": "task annotation user result lead_time created_at updated_at",
    "tasks.Prediction": "task project result model_version created_at updated_at",
    "data_import.FileUpload": "project file",
    "io_storages.LocalFilesImportStorage": "project path",
    "io_storages.LocalFilesExportStorage": "project path",
    **dict.fromkeys(["projects.ProjectImport", "projects.ProjectReimport"], "project"),
    "data_manager.View": "project ordering filter_group__filters__children",
    "data_manager.Filter": "column",
    **dict.fromkeys(["ml.MLBackend", "webhooks.Webhook"], "project"),
    "labels_manager.LabelLink": "project",
}

# How each is called: the number of arguments, `self` included, and the keywords.
_CALLS = {
    "core.current_request:get_current_request": (0, ""),
    "core.label_config:replace_task_data_undefined_with_config_field": (2, ""),
    "core.utils.io:ssrf_safe_post": (1, "json timeout allow_redirects stream"),
    "core.utils.params:bool_from_request": (3, ""),
    "data_manager.actions:check_action_permission": (3, ""),
    "data_manager.actions:register_action": (3, "permission dialog"),
    "data_manager.functions:get_all_columns": (2, ""),
    "data_manager.functions:preprocess_field_name": (2, ""),
    "data_manager.managers:TaskQuerySet.prepared": (1, "prepare_params"),
    "data_manager.serializers:DataManagerTaskSerializer.to_representation": (2, ""),
    "jwt_auth.auth:TokenAuthenticationPhaseout.authenticate": (2, ""),
    "organizations.models:Organization.add_user": (2, ""),
    "organizations.models:Organization.create_organization": (0, "created_by title"),
    "projects.models:Project.validate_label_config": (1, ""),
    "projects.models:ProjectSummary.update_data_columns": (2, ""),
    "tasks.models:Task.get_predictions_for_prelabeling": (1, ""),
    "tasks.models:Task.resolve_uri": (3, ""),
    "users.models:User.objects.create_user": (0, "email password is_staff is_superuser"),
}

_SETTINGS = (
    *("UPLOAD_DIR", "LOCAL_FILES_DOCUMENT_ROOT", "DISABLE_SIGNUP_WITHOUT_LINK"),
    *("DATA_MANAGER_GET_ALL_COLUMNS", "DATA_MANAGER_CHECK_ACTION_PERMISSION"),
)

# The front end's requests while labelling. The gate reads their ids by these names.
_STREAM = {
    "/api/dm/actions/": ("data_manager.api.ProjectActionsAPI", ""),
    "/api/projects/1/next/": ("projects.api.ProjectNextTaskAPI", "pk"),
    "/api/tasks/1/": ("tasks.api.TaskAPI", "pk"),
    "/api/tasks/1/annotations/": ("tasks.api.AnnotationsListAPI", "pk"),
    "/api/tasks/1/drafts": ("tasks.api.AnnotationDraftListAPI", "pk"),
    "/api/annotations/1/": ("tasks.api.AnnotationAPI", "pk"),
    "/api/drafts/1/": ("tasks.api.AnnotationDraftAPI", "pk"),
}


def misfit_code() -> list[CheckMessage]:
    """The version, and each name, call and field that this package uses."""
    hooks = [*_missing_imports(), *_changed_calls(), *_missing_fields()]
    hooks += [f"has no setting {n}" for n in _SETTINGS if _find(f"core.settings.base:{n}") is None]
    return [*_version(), *(Fault.HOOK.found(f"Label Studio {hook}.") for hook in hooks)]


def misfit_routing() -> list[CheckMessage]:
    """Whether every request passes the gate, and reaches the view that the gate expects."""
    return [*_middleware(), *_urls()]


def _version() -> Iterator[CheckMessage]:
    needs = {need.name: need.specifier for need in map(Requirement, requires("crowdqc") or ())}
    supported, installed = needs["label-studio"], version("label-studio")
    if not supported.contains(installed, prereleases=True):
        yield Fault.VERSION.found(f"Label Studio is {installed}, and crowdqc needs {supported}.")


def _find(name: str) -> Any:
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        return None


def _missing_imports() -> Iterator[str]:
    # Read from the source, so that no list of them can fall out of date.
    ours = ("crowdqc_django", "crowdqc_plugin")
    names = {
        (node.module, alias.name)
        for file in Path(__file__).parent.rglob("*.py")
        for node in ast.parse(file.read_bytes()).body
        if isinstance(node, ast.ImportFrom) and node.module and not node.module.startswith(ours)
        for alias in node.names
    }
    for module, name in sorted(names):
        if _find(f"{module}:{name}") is None and _find(f"{module}.{name}") is None:
            yield f"has no {module}.{name}"


def _changed_calls() -> Iterator[str]:
    for name, (count, keywords) in _CALLS.items():
        try:
            inspect.signature(_find(name)).bind(*range(count), **dict.fromkeys(keywords.split()))
        except TypeError:
            yield f"has dropped {name.replace(':', '.')}, or changed its arguments"


def _missing_fields() -> Iterator[str]:
    _find("io_storages.localfiles.models")  # Label Studio leaves these for its URLs to load.
    for label, names in _FIELDS.items():
        for name in names.split():
            try:
                apps.get_model(label)._base_manager.values(name)
            except (LookupError, FieldError):
                yield f"has no field {label}.{name}"


def _middleware() -> Iterator[CheckMessage]:
    if GATE not in settings.MIDDLEWARE:
        yield Fault.NO_GATE.found("The gate is not in MIDDLEWARE, so annotators could read gold.")
    elif (last := settings.MIDDLEWARE[-1]) != GATE:
        yield Fault.GATE_NOT_LAST.found(
            f"{last} follows the gate in MIDDLEWARE, so the gate could misjudge who is calling."
        )


def _urls() -> Iterator[CheckMessage]:
    from crowdqc_django.host.gate.routes import OPEN, ROUTES

    routed = set(_views(get_resolver()))
    ours = {v for v in _views(get_resolver("crowdqc_django.urls")) if v.startswith("crowdqc_")}
    if not ours <= routed:
        yield Fault.URLCONF.found("ROOT_URLCONF does not include crowdqc's URLs.")
    # Some views are routed only under some settings.
    for name in sorted({*OPEN, *ROUTES} - routed):
        if _find(name) is None:
            yield Fault.VIEW.found(f"The gate lists the view {name}, which no longer exists.")
    for path, expected in _STREAM.items():
        if _reached_by(path) != expected:
            yield Fault.VIEW.found(f"{path} no longer reaches {expected[0]} as the gate expects.")


def _views(resolver: URLResolver) -> Iterator[str]:
    from crowdqc_django.host.gate.routes import view_name

    for entry in resolver.url_patterns:
        yield from _views(entry) if isinstance(entry, URLResolver) else [view_name(entry.callback)]


def _reached_by(path: str) -> tuple[str, str] | None:
    from crowdqc_django.host.gate.routes import view_name

    try:
        match = resolve(path)
    except Resolver404:
        return None
    return view_name(match.func), " ".join(match.kwargs)
