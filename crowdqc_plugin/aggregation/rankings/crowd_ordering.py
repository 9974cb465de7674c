"""CrowdOrdering (Matsui, Baba, Kamishima and Kashima, 2014), for complete rankings."""

from functools import cache

import numpy as np
from scipy.special import softmax

from crowdqc_plugin.aggregation.convergence import Settled, settle
from crowdqc_plugin.aggregation.rankings.lists import Lists
from crowdqc_plugin.aggregation.tallies import total
from crowdqc_plugin.answers import Floats
from crowdqc_plugin.errors import CrowdqcError

MOST_ITEMS = 15
ABILITIES = np.append(0, np.geomspace(1e-4, 20, 400))
"""Where the expected distance is tabulated."""


def fit_crowd_ordering(lists: Lists) -> Settled[tuple[Floats, Floats]]:
    """Each cell's place, and each person's ability: how fast a wrong order loses likelihood."""
    answers, people = lists.answers, len(lists.answers.workers)
    if (lists.length != lists.sizes[answers.task]).any() or (lists.length > MOST_ITEMS).any():
        raise CrowdqcError(
            f"crowd-ordering needs every answer to rank all of its task's items, and at most "
            f"{MOST_ITEMS} of them. The default method takes partial rankings and long lists."
        )
    worker, sizes = answers.worker[lists.row], np.unique(lists.length).tolist()
    counts = [total(answers.worker, lists.length == size, people) for size in sizes]

    def expected(ability: Floats) -> Floats:
        each = (np.interp(ability, ABILITIES, expected_distance(size)) for size in sizes)
        return sum((n * mean for n, mean in zip(counts, each, strict=True)), np.zeros(people))

    def step(state: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        # The small floor gives mean ranks where nobody has any ability.
        places = lists.places(lists.per_cell((state[1][worker] + 1e-6) * lists.place))
        truth = np.where(np.isnan(lists.gold), places, lists.gold)
        distance = 1 + total(worker, (lists.place - truth[lists.cell]) ** 2, people)
        low: Floats = np.zeros(people)
        high: Floats = np.full(people, ABILITIES[-1])
        for _ in range(30):
            middle = (low + high) / 2
            abler = expected(middle) > distance
            low, high = np.where(abler, middle, low), np.where(abler, high, middle)
        return places, low

    return settle(step, (np.zeros(len(lists.task)), np.ones(people)), lambda state: state[1])


@cache
def expected_distance(size: int) -> Floats:
    """The mean squared rank distance from the truth, at each of `ABILITIES`."""
    counts = _orders_by_distance(size)
    distance = np.flatnonzero(counts)
    weights = softmax(np.log(counts[distance]) - np.outer(ABILITIES, distance), axis=1)
    mean: Floats = weights @ distance
    return mean


def _orders_by_distance(size: int) -> Floats:
    """Count permutations by filling one place at a time, over the sets of items used so far."""
    longest = size * (size**2 - 1) // 3 + 1
    layer = {0: np.eye(1, longest)[0]}
    for place in range(size):
        following: dict[int, Floats] = {}
        for used, counts in layer.items():
            for item in range(size):
                if not used >> item & 1:
                    key, cost = used | 1 << item, (item - place) ** 2
                    if key not in following:
                        following[key] = np.zeros(longest)
                    following[key][cost:] += counts[: longest - cost]
        layer = following
    orders: Floats = layer[2**size - 1]
    return orders
