"""How often two people give the same number, or nearly, beyond what luck would bring."""

import numpy as np

from crowdqc_plugin.aggregation.tallies import pair_up
from crowdqc_plugin.answers import Floats, Ints


def windows(task: Ints, number: Ints, distinct: Floats, slack: Floats | float) -> tuple[Ints, Ints]:
    """For rows sorted by task and number, the range of the task's rows within `slack` of each.

    `number` indexes the sorted `distinct`.
    """
    low = np.searchsorted(distinct, distinct - slack)
    high = np.searchsorted(distinct, distinct + slack, side="right")
    start = task.astype(np.int64) * len(distinct)
    keys = start + number
    return np.searchsorted(keys, start + low[number]), np.searchsorted(keys, start + high[number])


def agreement(task: Ints, values: Floats, slack: float = 0) -> float:
    """Like Fleiss's kappa. With `slack`, it is the near agreement among answers that differ."""
    distinct, number = np.unique(values, return_inverse=True)

    def pairs(group: Ints) -> Floats:
        owner, which, cell = pair_up(group, number)
        counts, sizes = np.bincount(cell), np.bincount(group)
        if not slack:
            return np.array([counts @ (counts - 1), sizes @ (sizes - 1)], float)
        first, last = windows(owner, which, distinct, slack)
        running = np.append(0, np.cumsum(counts))
        near = counts @ (running[last] - running[first])
        counted: Floats = np.array([near, sizes @ sizes], float) - counts @ counts
        return counted

    together = pairs(task)
    apart = pairs(0 * task) - together
    luck = apart[0] / (apart[1] + 1)
    return float((together[0] / max(together[1], 1) - luck) / (1 - luck))
