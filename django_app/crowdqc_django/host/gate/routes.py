"""Every Label Studio view that the gate knows. Any other is closed to annotators."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from inspect import getclosurevars
from typing import Any

from crowdqc_django.host.gate import anchors, effects, files, labelling, surroundings
from crowdqc_django.host.gate.anchors import Anchor, collection, in_body, in_query, in_url
from crowdqc_django.host.gate.call import Handler
from crowdqc_django.host.gate.surroundings import as_stock, constant


@dataclass(frozen=True)
class Route:
    anchor: Anchor = anchors.organisation
    annotator: Mapping[str, Handler] = field(default_factory=dict)
    """By method, what an annotator gets. Any other method is refused."""
    effect: effects.Effect = effects.nothing
    bulk: bool = False
    """Its body is task data, which names nothing and may be huge."""


OPEN = frozenset(
    {
        # Nothing here belongs to a project, and each view does its own signing in.
        *(f"core.views.{name}" for name in ("main", "health", "metrics", "version_page")),
        *(f"core.views.{name}" for name in ("samples_time_series", "samples_paragraphs")),
        *(f"core.views.{name}" for name in ("feature_flags", "heidi_tips", "collect_metrics")),
        "core.views.static_file_with_host_resolver.<locals>.serve_file",
        "core.utils.static_serve.serve",
        "core.urls.<lambda>",
        "django.views.static.serve",
        "django.views.generic.base.RedirectView",
        *(
            f"users.views.{name}"
            for name in ("user_login", "user_signup", "user_account", "logout")
        ),
        *(f"users.api.User{name}API" for name in ("WhoAmI", "GetToken", "ResetToken", "Hotkeys")),
        "users.product_tours.api.ProductTourAPI",
        "jwt_auth.views.LSAPITokenView",
        "jwt_auth.views.LSAPITokenRotateView",
        "jwt_auth.views.LSTokenBlacklistView",
        "jwt_auth.views.DecoratedTokenRefreshView",
        "projects.views.project_list",
        "projects.api.TemplateListAPI",
        "projects.api.LabelConfigValidateAPI",
        "webhooks.api.WebhookInfoAPI",
        "io_storages.all_api.AllImportStorageTypesAPI",
        "io_storages.all_api.AllExportStorageTypesAPI",
        *(f"drf_spectacular.views.Spectacular{name}View" for name in ("API", "JSONAPI", "YAMLAPI")),
        *(f"drf_spectacular.views.Spectacular{name}View" for name in ("Swagger", "Redoc")),
    }
)

_PROJECT, _TASK, _ANNOTATION = in_url(), in_url("tasks.Task"), in_url("tasks.Annotation")
_NO_TASKS = {"tasks": [], "total": 0, "total_annotations": 0, "total_predictions": 0}


def _each(module: str, names: str, route: Route) -> dict[str, Route]:
    return {f"{module}.{name}": route for name in names.split()}


def _methods(names: str, handler: Handler) -> dict[str, Handler]:
    return dict.fromkeys(names.split(), handler)


ROUTES: dict[str, Route] = {
    # The stream.
    "data_manager.api.ProjectActionsAPI": Route(
        in_query("project"),
        {"GET": constant([]), "POST": labelling.next_task_action},
        effects.anything,
    ),
    "projects.api.ProjectNextTaskAPI": Route(_PROJECT, {"GET": labelling.next_task}),
    "projects.api.LabelStreamHistoryAPI": Route(_PROJECT, {"GET": labelling.history}),
    "tasks.api.TaskAPI": Route(_TASK, {"GET": labelling.read_task}, effects.task),
    "tasks.api.AnnotationsListAPI": Route(
        _TASK, {"GET": labelling.list_answers, "POST": labelling.submit}, effects.task
    ),
    "tasks.api.AnnotationAPI": Route(
        _ANNOTATION,
        {"GET": labelling.read_answer, "DELETE": labelling.undo_skip}
        | _methods("PATCH PUT", labelling.edit_answer),
        effects.annotation,
    ),
    "tasks.api.AnnotationConvertAPI": Route(
        _ANNOTATION, {"POST": labelling.undo_skip}, effects.annotation
    ),
    "tasks.api.AnnotationDraftListAPI": Route(
        _TASK, {"GET": labelling.list_drafts, "POST": labelling.start_draft}
    ),
    "tasks.api.AnnotationDraftAPI": Route(
        in_url("tasks.AnnotationDraft"), _methods("GET PATCH PUT DELETE", labelling.own_draft)
    ),
    # Its files.
    **_each(
        "data_import.api",
        "UploadedFileResponse DownloadStorageData",
        Route(anchors.upload, {"GET": files.uploaded}),
    ),
    "io_storages.localfiles.views.localfiles_data": Route(anchors.local_file, {"GET": files.local}),
    "io_storages.proxy_api.TaskResolveStorageUri": Route(
        in_url("tasks.Task", "task_id"), {"GET": files.stored}
    ),
    "io_storages.proxy_api.ProjectResolveStorageUri": Route(
        in_url(name="project_id"), {"GET": files.stored}
    ),
    # What the front end loads around it.
    "data_manager.views.task_page": Route(_PROJECT, {"GET": surroundings.stream_page}),
    "projects.views.project_settings": Route(_PROJECT, {"GET": surroundings.stream_page}),
    "projects.api.ProjectAPI": Route(_PROJECT, {"GET": surroundings.projects}, effects.settings),
    "projects.api.ProjectListAPI": Route(
        annotator={"GET": surroundings.projects, "POST": as_stock}
    ),
    "projects.api.ProjectCountsListAPI": Route(annotator={"GET": surroundings.projects}),
    "data_manager.api.ProjectStateAPI": Route(in_query("project"), {"GET": surroundings.projects}),
    "data_manager.api.ProjectColumnsAPI": Route(in_query("project"), {"GET": surroundings.columns}),
    "data_manager.api.ViewAPI": Route(anchors.tab, _methods("GET POST PATCH", surroundings.tab)),
    "tasks.api.TaskListAPI": Route(
        collection(None, ("project", "view")), {"GET": constant(_NO_TASKS)}, effects.new_task
    ),
    "ml.api.MLBackendListAPI": Route(anchors.connection(collection(None)), {"GET": constant([])}),
    "users.api.UserAPI": Route(
        annotator=_methods("GET PATCH", surroundings.only_themselves)
        | _methods("POST DELETE", surroundings.own_avatar)
    ),
    "organizations.api.OrganizationMemberDetailAPI": Route(
        annotator={"GET": surroundings.only_themselves}
    ),
    "jwt_auth.views.JWTSettingsAPI": Route(annotator={"GET": as_stock}),
    # Leads only, in a controlled project.
    "projects.api.ProjectTaskListAPI": Route(_PROJECT, effect=effects.new_task),
    "projects.api.ProjectModelVersions": Route(_PROJECT, effect=effects.anything),
    **_each(
        "projects.api",
        "ProjectLabelConfigValidateAPI ProjectSummaryAPI ProjectSummaryResetAPI ProjectImportAPI"
        " ProjectReimportAPI ProjectSampleTask ProjectAnnotatorsAPI",
        Route(_PROJECT),
    ),
    **_each(
        "data_import.api",
        "ImportAPI TasksBulkCreateAPI ReImportAPI ImportPredictionsAPI",
        Route(_PROJECT, effect=effects.anything, bulk=True),
    ),
    "data_import.api.FileUploadListAPI": Route(_PROJECT),
    "data_import.api.FileUploadAPI": Route(in_url("data_import.FileUpload")),
    **_each(
        "data_export.api",
        "ExportAPI ExportFormatsListAPI ProjectExportFiles ExportListAPI ExportDetailAPI"
        " ExportDownloadAPI ExportConvertAPI",
        Route(_PROJECT),
    ),
    "data_manager.api.ProjectActionsFormAPI": Route(in_query("project")),
    "tasks.api.TaskAgreementAPI": Route(_TASK),
    "tasks.api.PredictionAPI": Route(
        collection("tasks.Prediction", ("project", "task", "task__project"), "task"),
        effect=effects.prediction,
    ),
    "ml.api.MLBackendDetailAPI": Route(anchors.connection(in_url("ml.MLBackend"))),
    **_each(
        "ml.api",
        "MLBackendTrainAPI MLBackendPredictTestAPI MLBackendVersionsAPI"
        " MLBackendInteractiveAnnotating",
        Route(in_url("ml.MLBackend")),
    ),
    **_each("webhooks.api", "WebhookListAPI WebhookAPI", Route(collection("webhooks.Webhook"))),
    "labels_manager.api.LabelLinkAPI": Route(
        collection("labels_manager.LabelLink"), {"GET": constant({"count": 0, "results": []})}
    ),
    "labels_manager.api.LabelBulkUpdateAPI": Route(in_body("project")),
    **_each(
        "io_storages.all_api",
        "AllImportStorageListAPI AllExportStorageListAPI",
        Route(in_query("project")),
    ),
    **{
        f"io_storages.{module}.api.{provider}{way}Storage{job}API": Route(
            anchors.storage if job == "Sync" else anchors.connection(anchors.storage),
            effect=effects.anything if (way, job) == ("Import", "Sync") else effects.nothing,
        )
        for module, provider in {
            "s3": "S3",
            "gcs": "GCS",
            "azure_blob": "AzureBlob",
            "redis": "Redis",
            "localfiles": "LocalFiles",
        }.items()
        for way in ("Import", "Export")
        for job in ("List", "Detail", "Sync", "Validate")
    },
    **_each("fsm.api", "FSMEntityHistoryAPI FSMEntityTransitionAPI", Route(anchors.state_entity)),
}

CLOSED = Route()


def view_name(view: Any) -> str:
    if getattr(view, "__qualname__", "") == "enforce_csrf_checks.<locals>.wrapper":
        view = getclosurevars(view).nonlocals["func"]  # That decorator hides what it wraps.
    named = getattr(view, "cls", None) or getattr(view, "view_class", None)
    return (
        f"{named.__module__}.{named.__name__}"
        if named
        else f"{view.__module__}.{view.__qualname__}"
    )
