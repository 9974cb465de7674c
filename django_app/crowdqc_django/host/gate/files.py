"""Files for an annotator: only those that their own tasks or the instructions point to.

The same folders hold import files and exports, which are full of answers.
"""

import base64
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from projects.models import Project as HostProject
from tasks.models import Task as HostTask

from crowdqc_django.db import batches
from crowdqc_django.host.gate import anchors
from crowdqc_django.host.gate.call import Call, Denied
from crowdqc_django.models import Assignment
from crowdqc_django.services.creative.layouts import OUTPUT_FIELDS


def uploaded(call: Call) -> Any:
    return _if_mentioned(call, anchors.upload_path(call))


def local(call: Call) -> Any:
    return _if_mentioned(call, f"d={anchors.local_path(call)}", f"d=/{anchors.local_path(call)}")


def stored(call: Call) -> Any:
    encoded = call.request.GET.get("fileuri", "")
    try:
        uri = base64.urlsafe_b64decode(encoded.encode()).decode()
    except ValueError:
        uri = unquote(encoded)
    return _if_mentioned(call, uri)


def _if_mentioned(call: Call, *spellings: str) -> Any:
    if not any(_names(text, name) for text in _texts(call) for name in spellings):
        raise Denied("This file is not part of a task that was handed to you.")
    return call.proceed()


def _names(text: str, name: str) -> bool:
    """Whether the text holds the whole name, and not only the start of a longer one."""
    pieces = (
        (rest for form in {text, unquote(text)} for rest in form.split(name)[1:]) if name else ()
    )
    return any(not rest or rest[0] in "\"')<> \n\t?&#" for rest in pieces)


def _texts(call: Call) -> Iterator[str]:
    handed = Assignment.objects.filter(
        annotator__project__in=call.barred, annotator__user_id=call.user.pk, annotator__pause=""
    )
    numbers = handed.order_by("-pk").values_list("task__host_id", flat=True)
    # Nearly always it is the task in hand, so look there before reading the rest.
    yield from _task_texts(list(numbers[:2]))
    projects = HostProject.objects.filter(pk__in=call.barred)
    yield from _strings(list(projects.values_list("expert_instruction", "label_config")))
    for some in batches(list(numbers[2:]), 1000):
        yield from _task_texts(list(some))


def _task_texts(numbers: list[int | None]) -> Iterator[str]:
    for data in HostTask.objects.filter(pk__in=numbers).values_list("data", flat=True):
        # Annotators type the outputs under review, so naming a file there must not open it.
        yield from _strings([value for name, value in data.items() if name not in OUTPUT_FIELDS])


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
