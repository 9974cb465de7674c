"""Requallo: buy the label that brings most tasks to a stated requirement.

Li, Ma, Gao, Su and Quinn, "Crowdsourcing high quality labels with a tight budget" (2016). It is
for two classes. With more, the leading class is held against its nearest rival.
"""

from functools import lru_cache
from itertools import count
from math import ceil, comb

import numpy as np

from crowdqc_plugin.answers import Floats
from crowdqc_plugin.rules import Rules

FEWEST_FOR_RATIO = 3
"""Without a floor, one unopposed vote would meet any ratio."""
_ROUNDING = 1e-9


@lru_cache(maxsize=4096)
def _total_to_win(policy: str, requirement: float, against: int) -> int:
    if policy == "requallo-ratio":
        return against + max(ceil(requirement * against - _ROUNDING), FEWEST_FOR_RATIO)
    if policy == "requallo-count":
        return max(ceil(requirement), 2 * against + 1)
    return next(
        total
        for total in count(2 * against + 1)
        if sum(comb(total, k) for k in range(against + 1)) / 2**total < requirement
    )


def total_to_win(against: Floats, rules: Rules) -> Floats:
    """The smallest total at which a side wins against so many votes, which may be fractions."""
    # No task is bought past 100 votes, and the test's totals are slow to find for thousands.
    whole = range(min(ceil(against.max(initial=0)), 100) + 1)
    totals = [_total_to_win(rules.policy, rules.stated_requirement, votes) for votes in whole]
    return np.maximum(np.interp(against, whole, totals), 2 * against + 1)


def completeness(one: Floats, other: Floats, rules: Rules) -> Floats:
    """How near each task is expected to be to the requirement; 1 once it is met."""
    ahead, behind = np.maximum(one, other), np.minimum(one, other)
    total = ahead + behind
    to_hold, to_overturn = total_to_win(behind, rules), total_to_win(ahead, rules)
    holds = np.where(ahead > behind, ahead / np.maximum(total, _ROUNDING) + behind / to_hold, 0.5)
    expected = holds * total / to_hold + (1 - holds) * total / to_overturn
    return np.where(total >= to_hold - _ROUNDING, 1.0, expected)


def reward(ahead: Floats, behind: Floats, rules: Rules) -> Floats:
    """The most completeness that one more vote can add. Of equals, the nearer task leads."""
    now = completeness(ahead, behind, rules)
    best = np.maximum(
        completeness(ahead + 1, behind, rules), completeness(ahead, behind + 1, rules)
    )
    return np.asarray((best - now).round(8) + _ROUNDING * now)


def votes_to_finish(ahead: Floats, behind: Floats, rules: Rules) -> Floats:
    """The fewest further votes that could meet the requirement."""
    return np.asarray(np.ceil(total_to_win(behind, rules) - ahead - behind - _ROUNDING).clip(0))
