"""What an aggregation method returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from crowdqc_plugin.answers import Flags, Floats, Label

Columns: TypeAlias = Mapping[str, Sequence[Any]]
"""An output table of plain JSON values, by column."""


@dataclass(frozen=True)
class Consensus:
    """One fit. Everything is indexed by the codes of the `Answers` that were fitted."""

    labels: Sequence[Label | None]
    """For each task; None where it has no vote."""
    confidence: Floats
    """For each task, the chance that its label matches the truth; 0 where it has none."""
    tied: Flags
    credit: Floats
    """For each answer, the chance that it is right as others' answers tell; NaN if none do."""
    classes: Sequence[Label] = ()
    probabilities: Floats | None = None
    """Tasks by `classes`, for kinds that have a short list of possible labels."""
    task_details: Columns = field(default_factory=dict)
    worker_details: Columns = field(default_factory=dict)
    tables: Mapping[str, Columns] = field(default_factory=dict)
    """Results that belong to neither a task nor a worker, such as a ranking of items."""
    warnings: Sequence[str] = ()
    state: Any = None
    """What the method needs to restart warm, when it is handed this fit as `start`."""
