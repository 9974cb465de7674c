"""Turn a model's scores, which are too sure, into chances that come true as often as they say."""

import numpy as np

from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.answers import Floats


def calibrate(ballots: Ballots, scores: Floats) -> Floats:
    cells = ballots.cells
    return cells.softmax(scores / cells.spread(1 + 0.2 * np.maximum(ballots.votes - 1, 0)))
