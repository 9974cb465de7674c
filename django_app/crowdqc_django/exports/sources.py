"""The labels to export, today's or a snapshot's, read a batch of tasks at a time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import QuerySet

from crowdqc_django.host import data
from crowdqc_django.models import Project
from crowdqc_django.models.records import FrozenExport
from crowdqc_django.services.task_results import LabelRow
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.forms import Form

_BATCH = 1000


class UnknownRecord(CrowdqcError):
    pass


class TaskLabels(NamedTuple):
    number: int
    data: dict[str, Any]
    labels: list[LabelRow]
    """One for each question, in the form's order."""


@dataclass(frozen=True)
class Source:
    project: Project
    snapshot: FrozenExport | None = None

    @classmethod
    def of(cls, project: Project, snapshot_id: int | None) -> "Source":
        if snapshot_id is None:
            return cls(project)
        if snapshot := project.snapshots.filter(pk=snapshot_id).first():
            return cls(project, snapshot)
        raise UnknownRecord(f"This project has no snapshot {snapshot_id}.")

    @property
    def form(self) -> Form:
        if self.snapshot is None:
            return self.project.form
        return Project(config=self.snapshot.config, questions=self.snapshot.questions).form

    def task_data(self) -> Iterator[tuple[int, dict[str, Any]]]:
        if self.snapshot is None:
            return data.all_task_data(self.project.pk)
        return self.snapshot.tasks.order_by("number").values_list("number", "data").iterator(_BATCH)

    def tasks(self) -> Iterator[TaskLabels]:
        """In the order of their ids."""
        blanks = [LabelRow(name, None, None, 0, "unlabelled", None) for name in self.form.questions]
        remaining = self.task_data()
        while batch := list(islice(remaining, _BATCH)):
            found: dict[int, dict[str, LabelRow]] = defaultdict(dict)
            for number, *fields in self._labels(batch[0][0], batch[-1][0]):
                found[number][fields[0]] = LabelRow(*fields)
            for number, task_data in batch:
                labels = [found[number].get(blank.question, blank) for blank in blanks]
                yield TaskLabels(number, task_data, labels)

    def _labels(self, first: int, last: int) -> QuerySet[Any, Any]:
        if self.snapshot is not None:
            frozen = self.snapshot.labels.filter(number__range=(first, last))
            return frozen.values_list("number", *LabelRow._fields)
        tasks = self.project.tasks.filter(host_id__range=(first, last), labels__isnull=False)
        return tasks.values_list("host_id", *(f"labels__{name}" for name in LabelRow._fields))
