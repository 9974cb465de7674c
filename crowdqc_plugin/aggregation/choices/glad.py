"""GLAD: Whitehill, Ruvolo, Wu, Bergsma and Movellan, "Whose vote should count more", NIPS 2009.

An answer is right with log odds of its author's ability times its task's ease. Ability and the
logarithm of ease both have the prior N(1, 1). Each round takes one Newton step in each, which
reaches the same maximum as a full M-step in far less time.
"""

from typing import NamedTuple

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots, Estimate
from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.answers import Floats

TOLERANCE = 1e-3


class _Fit(NamedTuple):
    ability: Floats
    log_ease: Floats
    chances: Floats


def glad(ballots: Ballots) -> Estimate:
    cells, worker, task = ballots.cells, ballots.worker, ballots.task.astype(np.intp)
    head_start = cells.tally() * np.log(float(ballots.width - 1))

    def misfit(right: Floats, odds: Floats) -> tuple[Floats, Floats]:
        """The slope and the curvature of each answer's log likelihood in its log odds."""
        foreseen = 1 / (1 + np.exp(-odds.clip(-50)))
        return right - foreseen, foreseen * (1 - foreseen)

    def step(fit: _Fit) -> _Fit:
        ease = np.exp(fit.log_ease)[task]
        odds = fit.ability[worker] * ease
        chances = cells.softmax(cells.tally(odds) + head_start)
        right = ballots.right(chances)
        slope, curve = misfit(right, odds)
        ability = _newton(
            fit.ability, ballots.by_worker(slope * ease), ballots.by_worker(curve * ease * ease)
        )
        odds = ability[worker] * ease
        slope, curve = misfit(right, odds)
        pull = ballots.by_task(slope * odds)
        stiffness = ballots.by_task(curve * odds * odds) + np.maximum(-pull, 0)
        return _Fit(ability, _newton(fit.log_ease, pull, stiffness), chances)

    first = _Fit(np.ones(ballots.workers), np.ones(ballots.tasks), ballots.vote_shares())
    fit = settle(step, first, lambda fit: fit.ability, TOLERANCE)
    ability, log_ease, chances = fit.state
    return Estimate(chances, {"ability": ability}, {"ease": np.exp(log_ease)}, fit.warnings)


def _newton(value: Floats, slope: Floats, curve: Floats) -> Floats:
    """One step under the prior, cut short where a flat likelihood would make it overshoot."""
    return np.asarray(value + ((slope - (value - 1)) / (curve + 1)).clip(-0.5, 0.5))
