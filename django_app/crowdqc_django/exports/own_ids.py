"""The data field by which a lead knows their tasks."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from crowdqc_django.exports.sources import Source
from crowdqc_django.host import projects
from crowdqc_plugin.errors import CrowdqcError


class OwnId(NamedTuple):
    """One column, or none."""

    fields: tuple[str, ...]

    @classmethod
    def of(cls, source: Source, field: str) -> "OwnId":
        if not field:
            return cls(())
        known = projects.data_fields(source.project.pk)
        if field not in known and not any(field in data for _, data in source.task_data()):
            raise CrowdqcError(f"id_field: no task has {field!r}. They have {', '.join(known)}.")
        return cls((field,))

    @property
    def names(self) -> list[str]:
        # With the prefix, a field called "label" or "task" cannot be taken for crowdqc's own.
        return [f"data.{field}" for field in self.fields]

    def cells(self, task_data: Mapping[str, Any]) -> list[Any]:
        return [task_data.get(field) for field in self.fields]
