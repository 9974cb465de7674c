"""Methods for questions whose answer is a number."""

from dataclasses import replace

import numpy as np

from crowdqc_plugin.aggregation.convergence import settle
from crowdqc_plugin.aggregation.numbers.agreement import agreement
from crowdqc_plugin.aggregation.numbers.estimates import Readings, chance_between, fit_estimates
from crowdqc_plugin.aggregation.numbers.exact import fit_exact
from crowdqc_plugin.aggregation.numbers.scale import Scale, allowance
from crowdqc_plugin.aggregation.tallies import by_worker, means, medians, total
from crowdqc_plugin.answers import Answers, Floats, Gold
from crowdqc_plugin.results import Consensus

METHODS = ("auto", "robust", "gaussian", "median", "mean")
COPIED = 0.25
"""From this much exact agreement on, the numbers are counted or copied and not estimated."""


def fit_numbers(answers: Answers, gold: Gold, tolerance: float | None, method: str) -> Consensus:
    """A `tolerance` of None is a share of each truth. See `scale.allowance`."""
    values = np.array(answers.label.values, float)[answers.label.codes]
    fit = _estimated(answers, values, gold, tolerance, method)
    if method == "auto" and agreement(answers.task, values) >= COPIED:
        fit = _joined(fit_exact(answers, values, gold, tolerance), fit, tolerance)
    return replace(fit, labels=[None if x is None or x != x else plain(x) for x in fit.labels])


def plain(number: float) -> float | int:
    """A number as a label: 4.0 is 4."""
    return int(number) if abs(number) < 2**53 and number == int(number) else number


def gaussian(answers: Answers, values: Floats) -> Floats:
    """Each task's value, if each person adds a bias and normal noise of their own to it."""
    task, worker = answers.task, answers.worker
    tasks, people = len(answers.tasks), len(answers.workers)
    start = np.nan_to_num(medians(task, values, tasks))
    usual = max(((values - start[task]) ** 2).sum() / max(1, len(values)), 1e-9)
    shrink = total(worker, None, people) + 1

    def step(centre: Floats) -> Floats:
        error = values - centre[task]
        bias = (total(worker, error, people) / shrink)[worker]
        weight = (shrink / (usual + total(worker, (error - bias) ** 2, people)))[worker]
        mass = np.maximum(total(task, weight, tasks), 1e-300)
        moved: Floats = total(task, weight * (values - bias), tasks) / mass
        return moved

    return settle(step, start).state


def _joined(exact: Consensus, estimated: Consensus, tolerance: float | None) -> Consensus:
    """The exact labels, which answers that are near them also support."""
    labels = np.array(exact.labels)
    alike = np.abs(labels - np.array(estimated.labels)) <= allowance(labels, tolerance) / 2
    return replace(
        exact,
        confidence=np.maximum(exact.confidence, estimated.confidence * alike),
        credit=np.maximum(exact.credit, estimated.credit),
        worker_details={**estimated.worker_details, **exact.worker_details},
    )


def _estimated(
    answers: Answers, values: Floats, gold: Gold, tolerance: float | None, method: str
) -> Consensus:
    task, tasks, votes = answers.task, len(answers.tasks), answers.votes()
    truth = np.full(tasks, np.nan)
    truth[list(gold)] = [accepted[0] for accepted in gold.values()]
    distinct = np.unique(np.append(values, truth[list(gold)]))
    scale = Scale.of(distinct)
    offset = _shared_bias(answers, scale.forth(values), scale.forth(truth))
    readings = Readings(answers, scale.forth(values) - offset, scale.forth(truth))

    def bounds(numbers: Floats) -> tuple[Floats, Floats]:
        slack = allowance(numbers, tolerance)
        return scale.forth(numbers - slack), scale.forth(numbers + slack)

    settled = fit_estimates(readings, float(bounds(scale.back(np.zeros(1)))[1][0]))
    fit = settled.state
    if method in ("auto", "robust"):
        ends = scale.forth(distinct[[0, -1]]) if len(distinct) else np.zeros(2)
        labels = _rounded(scale.back(np.clip(fit.centre, *ends)), answers, values, offset)
    elif method == "gaussian":
        labels = gaussian(answers, values)
    else:
        labels = (medians if method == "median" else means)(task, values, tasks)
    labels = np.where(votes > 0, labels, np.nan)

    gap = values - labels[task]
    near = total(task, np.abs(gap) <= allowance(labels, tolerance)[task], tasks)
    credit = chance_between(readings, fit, *bounds(values), leave_out=True)
    # On a logarithmic scale these two are shares of the truth, and otherwise in the data's unit.
    bias, noise = (fit.bias + offset) * scale.width, np.sqrt(fit.noise * fit.usual) * scale.width
    unit = "" if scale.knee is None else "log_"
    return Consensus(
        labels=labels.tolist(),
        confidence=np.nan_to_num(chance_between(readings, fit, *bounds(labels))),
        tied=(votes > 1) & (near == 0) & (total(task, np.sign(gap), tasks) == 0),
        credit=np.where(votes[task] > 1, credit, np.nan),
        worker_details={
            f"{unit}bias": by_worker(answers, bias),
            f"{unit}noise": by_worker(answers, noise),
            "wild_rate": by_worker(answers, fit.wild),
        },
        warnings=settled.warnings,
    )


def _shared_bias(answers: Answers, values: Floats, truth: Floats) -> float:
    """How far the whole crowd is off on gold, as far as that stands out from noise."""
    rows = ~np.isnan(truth)[answers.task]
    task, errors = answers.task[rows], (values - truth[answers.task])[rows]
    if len(set(task.tolist())) < 3:
        return 0
    sane = np.abs(errors) <= 6 * np.median(np.abs(errors))
    misses = means(task[sane], errors[sane], len(truth))
    misses = misses[~np.isnan(misses)]
    mean, doubt = misses.mean(), misses.var() / max(1, len(misses) - 2)
    return float(mean * max(0, 1 - 4 * doubt / max(mean**2, 1e-300)))


def _rounded(labels: Floats, answers: Answers, values: Floats, offset: float) -> Floats:
    """Drop the digits that arithmetic made up, and keep a number that every voter gave."""
    middle = medians(answers.task, values, len(labels))
    alike = total(answers.task, values != middle[answers.task], len(labels)) == 0
    finest = np.diff(np.unique(values)).min(initial=1)
    tidy = labels.round(2 - int(np.log10(max(finest, 1e-100)) // 1))
    return np.where(alike & (answers.votes() > 1) & (offset == 0), middle, tidy)
