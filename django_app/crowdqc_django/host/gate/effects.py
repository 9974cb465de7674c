"""What to do once a write has gone through to a project that crowdqc follows.

These stand in for Label Studio's signals, which bulk writes skip and a project's deletion drops.
Each runs before the view, and returns what to run after it.
"""

from collections.abc import Callable
from typing import Any

from tasks.models import Annotation, Prediction

from crowdqc_django.host.gate.call import Call
from crowdqc_django.models import Project
from crowdqc_django.services import projects
from crowdqc_django.services.log import sync_tasks

After = Callable[[Project, Any], None]
"""Takes the locked project and the view's reply."""
Effect = Callable[[Call], After | None]


def nothing(call: Call) -> None:
    return None


def anything(call: Call) -> After | None:
    if call.request.GET.get("id") == "next_task" and call.view.cls.__name__ == "ProjectActionsAPI":
        return None
    return lambda project, response: projects.notice_unknown_change(project)


def settings(call: Call) -> After:
    return lambda project, response: projects.notice_new_settings(project)


def task(call: Call) -> After:
    return lambda project, response: sync_tasks(project, [call.kwargs["pk"]])


def new_task(call: Call) -> After | None:
    if call.request.method != "POST":
        return anything(call)
    return lambda project, response: sync_tasks(project, [response.data["id"]])


def annotation(call: Call) -> After:
    return _on_task_of(Annotation, call)


def prediction(call: Call) -> After:
    after = _on_task_of(Prediction, call)
    return lambda project, response: after(project, response) if project.model_version else None


def _on_task_of(model: Any, call: Call) -> After:
    # Looked up now, since the view may delete it or move it to another task.
    rows = (
        model.objects.filter(pk=call.kwargs["pk"]) if "pk" in call.kwargs else model.objects.none()
    )
    before = list(rows.values_list("task_id", flat=True))

    def after(project: Project, response: Any) -> None:
        now = (getattr(response, "data", None) or {}).get("task")
        sync_tasks(project, {task for task in (*before, now) if task})

    return after
