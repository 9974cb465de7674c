"""Weighted counts of votes, for the policies that count votes and fit no model."""

from typing import NamedTuple

import numpy as np

from crowdqc_plugin.answers import Floats
from crowdqc_plugin.assessment import Assessment


class Standing(NamedTuple):
    """For each task, the weight behind the leading answer, its nearest rival, and all answers."""

    ahead: Floats
    behind: Floats
    total: Floats


def count_votes(question: Assessment, weights: Floats) -> Standing:
    """Add up each worker's weight. With two classes, a negative one counts for the other class."""
    answers, fit = question.answers, question.consensus
    weight = weights[answers.worker]
    if fit.probabilities is None:
        # Free-form answers are seldom equal, so the sides are for and against the consensus.
        side, width = (fit.credit < 0.5).astype(np.intp), 2
    else:
        side, width = answers.label.codes.astype(np.intp), max(2, len(answers.label.values))
        if len(fit.classes) == 2 == width:
            side, weight = np.where(weight < 0, 1 - side, side), np.abs(weight)
    cells = np.bincount(
        answers.task.astype(np.intp) * width + side, weight.clip(0), len(answers.tasks) * width
    )
    ranked = np.sort(cells.reshape(-1, width).astype(float), axis=1)
    return Standing(ranked[:, -1], ranked[:, -2], ranked.sum(axis=1))


def reliability(question: Assessment, accuracy: Floats) -> Floats:
    """The worth of each worker's vote: 1 if always right, 0 at chance. For two classes, 2θ − 1."""
    classes = question.consensus.classes
    chance = 1 / max(2, len(classes)) if classes else 0
    return (accuracy - chance) / (1 - chance)
