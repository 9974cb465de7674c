"""Results that are too slow for a request: asked for there, and worked out by a worker."""

from collections.abc import Callable
from datetime import timedelta
from hashlib import sha256
from typing import Any

import orjson
from django.utils import timezone
from django.utils.module_loading import import_string

from crowdqc_django.models import Project, Report
from crowdqc_plugin.errors import CrowdqcError

_SUMMARY = "summary"
_FRESH_FOR = timedelta(seconds=10)
_KEPT_FOR = timedelta(days=7)


def request(project_id: int, builder: Callable[..., Any], **arguments: Any) -> Report:
    """The last result of `builder(project, **arguments)`, which is redone if it is out of date.

    Its `result` is None until a worker has first built it. Arguments and result are JSON data.
    """
    path = f"{builder.__module__}.{builder.__name__}"
    key = sha256(orjson.dumps([path, arguments], option=orjson.OPT_SORT_KEYS)).hexdigest()
    report, _ = Report.objects.select_related("project").get_or_create(
        project_id=project_id, key=key, defaults={"builder": path, "arguments": arguments}
    )
    aged = report.built_at and report.built_at < timezone.now() - _FRESH_FOR
    if aged and not report.wanted and report.as_of < report.project.changes:
        report.wanted = True
        report.save(update_fields=["wanted"])
    return report


def build_wanted(project_id: int) -> None:
    for report in Report.objects.filter(project_id=project_id, wanted=True).defer("result"):
        project, result = Project.objects.get(pk=project_id), None
        error = "It could not be worked out. The worker's log says why."
        try:
            result, error = import_string(report.builder)(project, **report.arguments), ""
        except CrowdqcError as refusal:
            error = str(refusal)
        except BaseException:
            _store(project, report.key, None, project.changes, error)
            raise
        _store(project, report.key, result, project.changes, error)


def summary(project: Project) -> dict[str, Any]:
    """Totals from the last full fit."""
    stored = project.reports.filter(key=_SUMMARY).values_list("result", flat=True).first()
    return stored or {"questions": {}, "answers": 0, "wanted": 0}


def store_summary(project: Project, result: dict[str, Any], as_of: int) -> None:
    _store(project, _SUMMARY, result, as_of)


def forget_old(project: Project) -> None:
    project.reports.filter(built_at__lt=timezone.now() - _KEPT_FOR).exclude(key=_SUMMARY).delete()


def _store(project: Project, key: str, result: Any, as_of: int, error: str = "") -> None:
    # Through orjson, which takes numpy's values and writes NaN as null.
    plain = orjson.loads(
        orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    )
    values = {
        "result": plain,
        "error": error,
        "as_of": as_of,
        "built_at": timezone.now(),
        "wanted": False,
    }
    if not project.reports.filter(key=key).update(**values):
        project.reports.create(key=key, arguments={}, **values)
