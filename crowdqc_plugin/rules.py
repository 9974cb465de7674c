"""The settings of a labelling job, with the defaults that every interface shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from crowdqc_plugin.errors import CrowdqcError

POLICIES = ("auto", "fixed", "dynamic", "requallo-ratio", "requallo-test", "requallo-count")

_RANGES = {
    "target_confidence": (0.5, 0.9999),
    "max_answers": (1, 100),
    "overlap": (1, 100),
    "pause_risk": (0.0001, 0.2),
    "pause_level": (0.05, 0.99),
}


@dataclass(frozen=True)
class Rules:
    policy: str = "auto"
    target_confidence: float = 0.95
    """A task is finished once its label is this sure."""
    max_answers: int = 9
    overlap: int = 3
    """Answers for each task under `fixed`, and the fewest under `dynamic`."""
    requirement: float | None = None
    """Requallo's ratio, test level or count; None is that policy's default."""
    reliability: bool = False
    """Whether Requallo weighs each vote by its author's accuracy."""
    selective: bool = False
    """Whether work goes to the most accurate people first."""
    mistake_costs: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """`{truth: {label: cost}}`. A mistake that is not listed costs 1."""
    pause_risk: float = 0.01
    """The chance of pausing a good annotator within 100 gold questions."""
    pause_level: float | None = None
    """The accuracy that counts as good; None follows the crowd."""

    def __post_init__(self) -> None:
        if self.policy not in POLICIES:
            raise CrowdqcError(f"Unknown policy {self.policy!r}. Use one of {', '.join(POLICIES)}.")
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise CrowdqcError(f"{name} must be between {low} and {high}, not {value}.")
