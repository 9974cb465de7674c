"""What a user can tell the reader. Each field is also a command-line option."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    kind: str | None = None
    """None is what the file or config implies, and otherwise `choice`."""
    method: str = "auto"
    tolerance: float | None = None
    gold: Path | None = None
    config: Path | None = None
    """A file with the Label Studio labelling config."""
    questions: tuple[str, ...] = ()
    """Read only these."""
    task_column: str | None = None
    worker_column: str | None = None
    label_columns: tuple[str, ...] = ()
    """Each is one question."""
    annotator_columns: tuple[str, ...] = ()
    """The columns of a wide table, one for each person."""
    time_column: str | None = None
    gold_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    adopt_ground_truth: bool = False
    keep_rejected: bool = False

    @property
    def named_columns(self) -> list[str]:
        single = (self.task_column, self.worker_column, self.time_column, self.gold_column)
        return [*filter(None, single), *self.label_columns, *self.annotator_columns]
