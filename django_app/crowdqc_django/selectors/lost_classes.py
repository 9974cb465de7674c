"""Classes that answers or gold still use, though they have left the labelling config."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from crowdqc_django.models import Gold, Project
from crowdqc_plugin.formats.conditions import holds_classes

_SAMPLE = 300


class LostClass(NamedTuple):
    question: str
    old: str
    classes: list[str]
    """What it could be called now."""


def lost_classes(project: Project) -> list[LostClass]:
    malformed = project.answers.filter(problems__isnull=False).values_list("result", flat=True)
    suspended = project.gold.filter(state=Gold.State.SUSPENDED).values_list("results", flat=True)
    results = [*malformed[:_SAMPLE], *(one for some in suspended[:_SAMPLE] for one in some)]
    items = [i for r in results if isinstance(r, list) for i in r if isinstance(i, dict)]
    lost = []
    for question, kind in project.form.questions.items():
        classes = kind.form_control.options()
        values = (item.get("value") for item in items if item.get("from_name") == question)
        used = {
            name
            for value in values
            if isinstance(value, dict)
            for name in _names([names for key, names in value.items() if holds_classes(key)])
        }
        mapped = {
            old for about, old, new in project.renames if about == question and new in classes
        }
        if classes and not kind.form_control.dynamic:
            lost += [
                LostClass(question, old, classes) for old in sorted(used - {*classes, *mapped})
            ]
    return lost


def _names(nested: Any) -> Iterator[str]:
    if isinstance(nested, str):
        yield nested
    elif isinstance(nested, list):
        for part in nested:
            yield from _names(part)
