"""What a reader has to tell its user, short of refusing the file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

MOST_PROBLEMS = 20


@dataclass
class Notes:
    left_out: Counter[str] = field(default_factory=Counter)
    """How many answers are no votes, by reason."""
    problems: list[str] = field(default_factory=list)
    """Where the first few faulty answers are, and what is wrong with each."""
    warnings: list[str] = field(default_factory=list)

    def leave_out(self, reason: str, count: int = 1) -> None:
        if count:
            self.left_out[reason] += int(count)

    def problem(self, message: str) -> None:
        if len(self.problems) < MOST_PROBLEMS:
            self.problems.append(message)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def lines(self) -> list[str]:
        """Everything, as sentences."""
        counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(self.left_out.items()))
        return [
            *([f"Answers left out: {counts}."] if counts else []),
            *self.problems,
            *self.warnings,
        ]


def listed(names: Iterable[object], most: int = 12) -> str:
    """A few of `names`, for a message."""
    shown = [shortened(str(name), 40) for name in names]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def shortened(text: str, length: int = 200) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
