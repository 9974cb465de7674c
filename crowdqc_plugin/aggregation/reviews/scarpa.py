"""Joint clustering and ranking (SCARPA: Li, Baba and Kashima 2018).

Outputs get points in a plane. Near ones are judged similar, and merit rises along one direction.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from crowdqc_plugin.aggregation.tallies import total
from crowdqc_plugin.answers import Floats, Ints

_PENALTY = 0.1
_STARTS = 5
_MOST_CLUSTERS = 8


class Tally(NamedTuple):
    """One row for each pair: how many said yes (similar, or the first is better), and no."""

    first: Ints
    second: Ints
    yes: Floats
    no: Floats

    def loss(self, odds: Floats) -> tuple[float, Floats]:
        """The negative log-likelihood given each pair's log-odds of yes, and its slope."""
        loss = -self.yes @ log_expit(odds) - self.no @ log_expit(-odds)
        return float(loss), (self.yes + self.no) * expit(odds) - self.yes

    def spread(self, values: Floats, size: int) -> Floats:
        """Add each value to its pair's first output, and take it from the second."""
        return total(self.first, values, size) - total(self.second, values, size)


@dataclass(frozen=True)
class Embedding:
    points: Floats
    """Outputs by 2, turned so that merit rises along the first axis."""
    score: Floats
    loss: float


def objective(values: Floats, similar: Tally, better: Tally) -> tuple[float, Floats]:
    """The loss and its gradient. `values` has all x, all y, the direction, then the threshold."""
    points, direction, threshold = values[:-3].reshape(2, -1), values[-3:-1], values[-1]
    size, score = points.shape[1], direction @ points
    apart = points[:, similar.first] - points[:, similar.second]
    near_loss, near = similar.loss(threshold - (apart**2).sum(axis=0))
    merit_loss, merit = better.loss(score[better.first] - score[better.second])
    pushed = better.spread(merit, size)
    moves = np.outer(direction, pushed) - 2 * np.array(
        [similar.spread(near * a, size) for a in apart]
    )
    gradient = np.r_[moves.ravel(), points @ pushed, near.sum()] + 2 * _PENALTY * values
    return near_loss + merit_loss + _PENALTY * float(values @ values), gradient


def embed(size: int, similar: Tally, better: Tally) -> Embedding:
    rng = np.random.default_rng(0)
    starts = rng.normal(0, 0.1, (_STARTS, 2 * size + 3))
    fits = (
        minimize(objective, start, (similar, better), "L-BFGS-B", True, tol=1e-10)
        for start in starts
    )
    best = min(fits, key=lambda fit: fit.fun)
    points, direction = best.x[:-3].reshape(2, -1).T, best.x[-3:-1]
    x, y = direction if len(better.first) else np.linalg.eigh(points.T @ points)[1][:, -1]
    angle = np.arctan2(y, x)
    turned = points @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return Embedding(turned, points @ direction, float(best.fun))


def cluster(points: Floats, similar: Tally, count: int | None) -> Ints:
    """By k-means. Without `count`, the number of clusters that agrees with the most votes."""
    distinct = len(np.unique(points, axis=0))
    counts = [count] if count else range(1, _MOST_CLUSTERS + 1)
    centres = (kmeans(points, min(k, distinct), seed=0)[0] for k in counts)
    options = [vq(points, some)[0] for some in centres]
    margin = similar.yes - similar.no
    return max(options, key=lambda of: margin @ (of[similar.first] == of[similar.second]))
