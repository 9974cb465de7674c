"""Signs of careless work. They bring a person more gold, and never pause anyone."""

from collections.abc import Hashable, Sequence
from itertools import takewhile

LOW_AGREEMENT = "Is right much less often than the rest of the crowd, or under half the time."
TOO_FAST = "Answers much faster than the rest of the crowd."
REPEATING = "Keeps giving the same answer."

_FAST_SHARE = 0.25
_SHORTEST_RUN = 8
_RUN_BY_LUCK = 0.001


def flags(
    median_seconds: float | None,
    crowd_median_seconds: float | None,
    recent_answer_keys: Sequence[Hashable],
    crowd_top_share: float,
    at_risk: bool,
) -> list[str]:
    """Reasons to look closer, in plain words.

    `recent_answer_keys` is oldest first, and `crowd_top_share` is the share of the crowd's
    commonest answer. A median of None or 0 means that work was not timed.
    """
    reasons = [LOW_AGREEMENT] if at_risk else []
    if 0 < (median_seconds or 0) < _FAST_SHARE * (crowd_median_seconds or 0):
        reasons.append(TOO_FAST)
    same = takewhile(lambda key: key == recent_answer_keys[-1], reversed(recent_answer_keys))
    run = sum(1 for _ in same)
    if run >= _SHORTEST_RUN and crowd_top_share ** (run - 1) < _RUN_BY_LUCK:
        reasons.append(REPEATING)
    return reasons
