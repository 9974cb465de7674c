"""What an annotator is shown. Each reply is built from a list of fields, so that none can leak."""

from collections.abc import Mapping
from typing import Any

from core.label_config import replace_task_data_undefined_with_config_field
from tasks.models import AnnotationDraft
from tasks.models import Task as HostTask
from tasks.serializers import PredictionSerializer

from crowdqc_django.host.accounts import User
from crowdqc_django.models import Annotator, Answer, Project

_PROJECT_FIELDS = {
    *("id", "title", "description", "color", "organization", "created_at", "created_by"),
    *("label_config", "parsed_label_config", "config_has_control_tags", "pinned_at"),
    *("expert_instruction", "show_instruction", "show_skip_button", "enable_empty_annotation"),
    *("is_published", "is_draft", "skip_queue", "task_number", "task_count"),
    *("show_collab_predictions", "reveal_preannotations_interactively"),
}
_OWN_ANSWERS = (
    *("finished_task_number", "num_tasks_with_annotations", "queue_done"),
    *("total_annotations_number", "useful_annotation_number", "annotation_count"),
)


def project(stock: Mapping[str, Any], user: User) -> dict[str, Any]:
    """Counters show only the person's own work, since the crowd's moves differently on gold."""
    own = Annotator.objects.filter(project_id=stock["id"], user_id=user.pk)
    answers, skips = own.values_list("answers", "skips").first() or (0, 0)
    counters = dict.fromkeys(_OWN_ANSWERS, answers) | {
        "skipped_annotations_number": skips,
        "total_predictions_number": 0,
        "queue_total": stock.get("task_number"),
    }
    shown = {name: value for name, value in stock.items() if name in _PROJECT_FIELDS}
    return shown | {name: value for name, value in counters.items() if name in stock}


def task(project_id: int, task_id: int, user: User, answers: list[Answer]) -> dict[str, Any]:
    host = HostTask.objects.select_related("project").get(pk=task_id)
    data = host.resolve_uri(host.data, host.project)
    replace_task_data_undefined_with_config_field(data, host.project)
    prefill = Project.objects.filter(pk=project_id, show_predictions=True).exists()
    predictions = host.get_predictions_for_prelabeling() if prefill else []
    return {
        "id": task_id,
        "project": project_id,
        "data": data,
        "annotations": [annotation(answer, task_id, user) for answer in answers],
        "drafts": drafts(task_id, user),
        "predictions": PredictionSerializer(predictions, many=True).data if predictions else [],
        "allow_postpone": False,
    }


def annotation(answer: Answer, task_id: int, user: User) -> dict[str, Any]:
    """As its author left it, without anyone else's edits."""
    return {
        "id": answer.annotation_id,
        "task": task_id,
        "project": answer.project_id,
        "result": answer.result,
        "was_cancelled": answer.skipped,
        "lead_time": answer.seconds,
        "completed_by": user.pk,
        "created_username": user.email,
        "created_at": answer.created_at,
        "updated_at": answer.answered_at,
    }


def drafts(task_id: int, user: User) -> list[dict[str, Any]]:
    own = AnnotationDraft.objects.filter(task_id=task_id, user=user)
    fields = ("id", "task", "annotation", "result", "lead_time", "created_at", "updated_at")
    return [
        row | {"user": user.email, "created_username": user.email} for row in own.values(*fields)
    ]
