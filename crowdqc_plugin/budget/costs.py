"""Labels and doubt when some mistakes cost more than others."""

from dataclasses import replace

import numpy as np

from crowdqc_plugin.answers import Floats
from crowdqc_plugin.assessment import STATUSES, Assessment
from crowdqc_plugin.results import Consensus
from crowdqc_plugin.rules import Rules


def _losses(fit: Consensus, rules: Rules) -> Floats | None:
    """The expected cost of each label on each task, in units of the cheapest mistake.

    None where no stated cost applies to this question.
    """
    code = {str(name): index for index, name in enumerate(fit.classes)}
    stated = [
        (code[str(truth)], code[str(label)], cost)
        for truth, row in rules.mistake_costs.items()
        for label, cost in row.items()
        if str(truth) in code and str(label) in code
    ]
    if fit.probabilities is None or not stated:
        return None
    costs = 1 - np.eye(len(code))
    for truth, label, cost in stated:
        costs[truth, label] = cost
    return fit.probabilities @ (costs / min(costs[costs > 0], default=1))


def expected_loss(fit: Consensus, rules: Rules) -> Floats:
    """What each task's best label is expected to cost: its chance of being wrong, by default."""
    losses = _losses(fit, rules)
    return 1 - fit.confidence if losses is None else np.asarray(losses.min(axis=1))


def apply_costs(question: Assessment, rules: Rules) -> Assessment:
    """The same assessment with the label of least expected cost on each task.

    Gold and decided labels stay. A label that costs have changed is never called agreed.
    """
    fit = question.consensus
    losses = _losses(fit, rules)
    if losses is None or fit.probabilities is None:
        return question
    cheapest = losses.argmin(axis=1)
    settled = [STATUSES.index(name) for name in ("gold", "decided", "unlabelled")]
    tied = np.isclose(losses, losses.min(axis=1, keepdims=True)).sum(axis=1) > 1
    chosen = ~np.isin(question.status, settled) & ~tied
    labels = list(fit.labels)
    for task in np.flatnonzero(chosen).tolist():
        labels[task] = fit.classes[cheapest[task]]
    confidence = np.where(
        chosen, fit.probabilities[np.arange(len(labels)), cheapest], fit.confidence
    )
    unsure = chosen & (question.votes > 1) & (confidence < rules.target_confidence)
    return replace(
        question,
        consensus=replace(fit, labels=labels, confidence=confidence, tied=fit.tied & ~chosen),
        status=np.where(unsure, STATUSES.index("uncertain"), question.status),
    )
