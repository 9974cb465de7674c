"""Data Manager actions: mark gold, ask for another answer and accept the consensus."""

from collections.abc import Callable
from typing import Any

from data_manager.actions import check_action_permission, register_action

from crowdqc_django.host.accounts import User
from crowdqc_django.host.grid_access import mode_for
from crowdqc_django.models import Mode
from crowdqc_django.services import decisions, gold
from crowdqc_plugin.errors import CrowdqcError

_PERMISSION = "crowdqc.lead"
_GOLD_SOURCES: dict[str, tuple[str, Callable[..., Any]]] = {
    "consensus": ("The consensus", gold.adopt_consensus),
    "my_answers": ("My own annotation", gold.adopt_own_answers),
    "ground_truth": ("The annotation starred as ground truth", gold.adopt_ground_truth),
}


def may_act(user: User, action: Any, project: Any) -> bool:
    if action.get("permission") == _PERMISSION:
        return mode_for(user, project.pk) != Mode.OFF
    return bool(check_action_permission(user, action, project))


def crowdqc_mark_gold(project: Any, tasks: Any, request: Any) -> dict[str, Any]:
    source = str(request.data.get("source") or "consensus")
    if source not in _GOLD_SOURCES:
        return _refusal(f"source: use one of {', '.join(_GOLD_SOURCES)}.")
    return _apply(_GOLD_SOURCES[source][1], project, tasks, request, "Marked as gold")


def crowdqc_ask_again(project: Any, tasks: Any, request: Any) -> dict[str, Any]:
    return _apply(decisions.ask_again, project, tasks, request, "Asked for another answer")


def crowdqc_accept_consensus(project: Any, tasks: Any, request: Any) -> dict[str, Any]:
    return _apply(decisions.accept_consensus, project, tasks, request, "Accepted the consensus")


def _apply(
    service: Callable[..., Any], project: Any, tasks: Any, request: Any, done: str
) -> dict[str, Any]:
    chosen = tasks.order_by("pk").values_list("pk", flat=True).distinct()
    numbers = list(chosen[: gold.MOST_AT_ONCE + 1])
    if not 0 < len(numbers) <= gold.MOST_AT_ONCE:
        return _refusal(f"Select from 1 to {gold.MOST_AT_ONCE:,} tasks.")
    try:
        service(project.pk, request.user, numbers)
    except CrowdqcError as error:
        return _refusal(f"{error} Nothing was changed.")
    count = f"{len(numbers):,} {'task' if len(numbers) == 1 else 'tasks'}"
    return {"processed_items": len(numbers), "detail": f"{done}: {count}."}


def _refusal(detail: str) -> dict[str, Any]:
    return {"response_code": 400, "detail": detail}


def _register(
    entry_point: Callable[..., Any], title: str, order: int, text: str, **more: Any
) -> None:
    dialog = {"title": title, "text": text, "type": "confirm", "form": more.pop("form", None)}
    register_action(entry_point, title, order, permission=_PERMISSION, dialog=dialog, **more)


def register() -> None:
    source = {
        "type": "select",
        "name": "source",
        "label": "Take the right answer from",
        "value": "consensus",
        "options": [{"value": name, "label": text} for name, (text, _) in _GOLD_SOURCES.items()],
    }
    _register(
        crowdqc_mark_gold,
        "Mark as Gold",
        10,
        "Under control, gold tasks are mixed into the stream to test annotators.",
        form=[{"columnCount": 1, "fields": [source]}],
    )
    _register(
        crowdqc_ask_again,
        "Ask for Another Answer",
        11,
        "Each task goes to the head of the queue for one more answer, paid from the budget.",
        disabled=lambda user, project: mode_for(user, project.pk) != Mode.CONTROL,
        disabled_reason="Only a project under control can ask for more answers.",
    )
    _register(
        crowdqc_accept_consensus,
        "Accept Consensus",
        12,
        "The consensus becomes your decision. Later answers will not change it.",
    )
