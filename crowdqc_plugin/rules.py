"""The settings of a labelling job, with the defaults that every interface shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real

from crowdqc_plugin.errors import CrowdqcError

POLICIES = ("auto", "fixed", "dynamic", "requallo-ratio", "requallo-test", "requallo-count")

_RANGES = {
    "target_confidence": (0.5, 0.9999),
    "max_answers": (1, 100),
    "overlap": (1, 100),
    "pause_risk": (0.0001, 0.2),
    "pause_level": (0.05, 0.99),
}
_WHOLE = ("max_answers", "overlap")
# For each policy that takes a requirement: its default, its range and what it is.
_REQUIREMENTS = {
    "dynamic": (0.8, 0.5, 1, "share of trust behind the label"),
    "requallo-ratio": (4, 1.01, 100, "ratio of votes for to votes against"),
    "requallo-test": (0.1, 0.0001, 0.5, "test level"),
    "requallo-count": (3, 1, 100, "count of votes"),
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
    """Requallo's ratio, test level or count, or `dynamic`'s share of trust; None is the default."""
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
            if value is not None or name != "pause_level":
                _check(name, value, low, high)
            if name in _WHOLE and value != int(value):
                raise CrowdqcError(f"{name} must be a whole number, not {value}.")
        if self.requirement is not None and self.policy in _REQUIREMENTS:
            _, low, high, meaning = _REQUIREMENTS[self.policy]
            _check(f"requirement (the {meaning})", self.requirement, low, high)
        _check_costs(self.mistake_costs)

    @property
    def stated_requirement(self) -> float:
        return _REQUIREMENTS[self.policy][0] if self.requirement is None else self.requirement


def _check(name: str, value: object, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise CrowdqcError(f"{name} must be between {low} and {high}, not {value!r}.")


def _check_costs(costs: object) -> None:
    if not isinstance(costs, Mapping) or not all(isinstance(r, Mapping) for r in costs.values()):
        raise CrowdqcError("mistake_costs must have the shape {truth: {label: cost}}.")
    for truth, row in costs.items():
        for label, cost in row.items():
            if label == truth and cost != 0:
                raise CrowdqcError(f"Labelling {truth!r} as itself is no mistake, and has no cost.")
            _check(f"The cost of labelling {truth!r} as {label!r}", cost, 0, 10**6)
