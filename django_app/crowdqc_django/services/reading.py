"""Label Studio results as labels, under a project's current form."""

from typing import Any

from crowdqc_django.models import Project
from crowdqc_plugin.forms import Reading, rename_class
from crowdqc_plugin.kinds.base import TaskData


def read(project: Project, result: Any, data: TaskData) -> Reading:
    """A class that has left the config is read as the one that a lead mapped it to."""
    form = project.form
    reading = form.read(result, data)
    for question, old, new in project.renames:
        if question in reading.problems:
            result = rename_class(result, question, old, new)
            reading = form.read(result, data)
    return reading
