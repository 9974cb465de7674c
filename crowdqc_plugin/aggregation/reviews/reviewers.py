"""The review stage: who made each review, and what type of reviewer they seem to be."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from crowdqc_plugin.aggregation.tallies import total
from crowdqc_plugin.answers import Flags, Floats, Ints

_PRIOR_REVIEWERS = 10


@dataclass(frozen=True)
class Reviews:
    """One row for each review."""

    worker: Ints
    workers: int

    def by_worker(self, values: Floats | None = None) -> Floats:
        return total(self.worker, values, self.workers)


def next_types(types: Floats, fits: Floats, active: Flags, usual_mix: Floats) -> Floats:
    """Half a step toward the chances of each type (rows) for each worker (columns).

    `fits` are log-likelihoods. How common each type is gets learnt along the way.
    """
    mix = types @ active + _PRIOR_REVIEWERS * usual_mix
    moved: Floats = (types + softmax(fits + np.log(mix)[:, None], axis=0)) / 2
    return moved
