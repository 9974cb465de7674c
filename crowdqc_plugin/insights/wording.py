"""Numbers as people read them. What is unknown shows as a dash."""

from datetime import UTC, datetime
from math import isfinite

UNKNOWN = "–"


def percent(share: float | None, digits: int = 0) -> str:
    """Never rounds to all or nothing what is neither."""
    if share is None or not isfinite(share):
        return UNKNOWN
    step = 10.0 ** -(digits + 2)
    if 1e-9 < share < step / 2:
        return f"<{step:.{digits}%}"
    if 1 - step / 2 <= share < 1 - 1e-9:
        return f">{1 - step:.{digits}%}"
    return f"{share:.{digits}%}"


def number(value: float | None, digits: int = 0) -> str:
    return UNKNOWN if value is None or not isfinite(value) else f"{value:z,.{digits}f}"


def count(amount: float, one: str, several: str = "") -> str:
    return f"{number(amount)} {one if amount == 1 else several or one + 's'}"


def people(amount: float) -> str:
    return count(amount, "person", "people")


def duration(seconds: float | None) -> str:
    if seconds is None or not isfinite(seconds):
        return UNKNOWN
    for unit, size in (("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.{1 if seconds < 10 else 0}f} s"


def money(amount: float | None, currency: str) -> str:
    small = amount is not None and 0 < amount < 0.1
    return f"{number(amount, 3 if small else 2)} {currency}".strip()


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p, 3)


def moment(seconds: float, clock: bool = True) -> str:
    when = datetime.fromtimestamp(seconds, UTC)
    return f"{when.day} {when:%b %H:%M}" if clock else f"{when.day} {when:%b %Y}"
