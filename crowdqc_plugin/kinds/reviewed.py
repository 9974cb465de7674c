"""What grades and comparisons share. A task's label is the author of its best output."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crowdqc_plugin.answers import Label
from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer
from crowdqc_plugin.kinds.base import Item, Kind, TaskData


@dataclass(frozen=True)
class Reviewed(Kind):
    written: Mapping[Any, Sequence[Any]] = field(default_factory=dict)
    """The authors of each task's outputs, by the task's name, if some may have no review yet."""

    def parse(self, cell: Any) -> Label:
        """A review, or for gold the best author."""
        if not isinstance(cell, dict):
            return self.author(cell)
        if missing := [name for name in self.columns if cell.get(name) is None]:
            raise MalformedAnswer(f"The review has no {' or '.join(missing)}.")
        return self.parse_review(cell)

    @abstractmethod
    def parse_review(self, cells: Mapping[str, Any]) -> Label: ...

    @staticmethod
    def author(cell: Any) -> Any:
        if isinstance(cell, list | dict):
            raise MalformedAnswer(f"{cell!r} is not the name of one author.")
        return int(cell) if isinstance(cell, float) and cell.is_integer() else cell

    def read(self, items: Sequence[Item], data: TaskData) -> Label | None:
        raise self._no_control()

    def write(self, label: Label, data: TaskData) -> list[Item]:
        raise self._no_control()

    def _no_control(self) -> CrowdqcError:
        return CrowdqcError(f"No Label Studio control holds {self.name}: it never shows authors.")
