"""One reliable list from everyone's lists: merge duplicates, weigh contributors, keep or drop."""

from dataclasses import replace

import numpy as np

from crowdqc_plugin.aggregation.collection.entries import Entry, merge, order_of
from crowdqc_plugin.aggregation.convergence import Settled, settle
from crowdqc_plugin.aggregation.groups import chance_within, reported
from crowdqc_plugin.aggregation.regions.detection import Sightings, detect
from crowdqc_plugin.aggregation.tallies import highest, total
from crowdqc_plugin.answers import Answers, Flags, Floats, Gold
from crowdqc_plugin.results import Consensus

MOST_ENTRIES = 5000
"""In all the lists of one task. Merging them takes the square of their number."""

SLIP_SHARE = 1 / 3
"""A list is right if its missing and extra entries number at most this share of the true ones."""

_GOLD = -1


def fit_collection(answers: Answers, gold: Gold, radius: float, by_hits: bool) -> Consensus:
    """Lists past a task's `MOST_ENTRIES` are left out with a warning, so the fit never stops."""
    used = _within_limit(answers)
    fit = _fit(answers.take(used), gold, radius, by_hits)
    credit = np.full(len(answers), np.nan)
    credit[used] = fit.credit
    crowded = [
        f"Task {answers.tasks[task]} has too many entries, so its longest lists are left out. "
        f"The limit is {MOST_ENTRIES:,}: split it into smaller tasks."
        for task in np.unique(answers.task[~used]).tolist()
    ]
    return replace(fit, credit=credit, warnings=[*crowded, *fit.warnings])


def _within_limit(answers: Answers) -> Flags:
    lists, used = answers.label.cells(), np.ones(len(answers), bool)
    for rows in answers.rows_by_task():
        if sum(len(lists[row]) for row in rows) > MOST_ENTRIES:
            order = sorted(rows, key=lambda row: (len(lists[row]), [*map(order_of, lists[row])]))
            used[order] = np.cumsum([len(lists[row]) for row in order]) <= MOST_ENTRIES
    return used


def _fit(answers: Answers, gold: Gold, radius: float, by_hits: bool) -> Consensus:
    seen, things = _sightings(answers, gold, radius)
    found, tasks, votes = detect(seen), len(answers.tasks), answers.votes()
    hits = authority(seen) if by_hits else None
    support = hits.state if hits else found.real
    kept = np.where(seen.truth < 0, support.round(9) >= 0.5, seen.truth == 1)
    allowed = total(seen.task, kept, tasks) * SLIP_SHARE

    doubt = np.where(kept, 1 - found.real, found.real)
    unseen = (np.arange(tasks).repeat(4), -np.expm1(-found.unseen / 4).repeat(4))
    confidence = chance_within(np.r_[seen.task, unseen[0]], np.r_[doubt, unseen[1]], allowed)
    mistakes = np.r_[seen.row, found.missed.owner], np.r_[1 - found.mark_real, found.missed.chance]
    credit = chance_within(*mistakes, allowed[answers.task])

    labels: list[list[Entry] | None] = [[] if count else None for count in votes.tolist()]
    for thing in sorted(np.flatnonzero(kept).tolist(), key=lambda at: order_of(things[at])):
        if (label := labels[seen.task[thing]]) is not None:
            label.append(things[thing])
    worker, workers = answers.worker[seen.row], len(answers.workers)
    judged = (seen.voters > 1)[seen.thing] | (seen.truth >= 0)[seen.thing]
    listed, backed = (total(worker, judged * x, workers) for x in (1, support[seen.thing]))
    entries = {
        "task": [answers.tasks[code] for code in seen.task.tolist()],
        "entry": things,
        "support": reported(support),
        "contributors": seen.support.tolist(),
        "kept": kept.tolist(),
    }
    return Consensus(
        labels=labels,
        confidence=confidence * (votes > 0),
        tied=total(seen.task, np.isclose(support, 0.5), tasks) > 0,
        credit=np.where(votes[answers.task] > 1, credit, np.nan),
        worker_details={"reliability": reported(backed / listed.clip(1), listed > 0)},
        tables={"entries": entries},
        warnings=[*found.warnings, *(hits.warnings if hits else ())],
    )


def authority(seen: Sightings) -> Settled[Floats]:
    """The modified HITS of Kajimura et al. (2015), with each task's best entry scaled to 1.

    A contributor's weight is the mean of their entries', so flooding does not pay.
    """
    answers = seen.answers
    worker, workers = answers.worker[seen.row], len(answers.workers)
    listed = total(worker, None, workers).clip(1)

    def step(before: Floats) -> Floats:
        hub = total(worker, before[seen.thing], workers) / listed
        summed = total(seen.thing, hub[worker], len(before))
        top = highest(seen.task, summed, len(answers.tasks))
        return summed / top[seen.task]

    return settle(step, np.ones(len(seen.task)))


def _sightings(answers: Answers, gold: Gold, radius: float) -> tuple[Sightings, list[Entry]]:
    lists = answers.label.cells()
    things: list[Entry] = []
    owners: list[int] = []
    clusters: list[int] = []
    thing_task: list[int] = []
    for task, rows in enumerate(answers.rows_by_task()):
        # Equal distances are merged in this order, so it must come from the lists alone.
        in_order = sorted(rows, key=lambda row: list(map(order_of, lists[row])))
        given = [(row, entry) for row in in_order for entry in lists[row]]
        given += [(_GOLD, entry) for entry in (gold[task][0] if task in gold else ())]
        owner = [row for row, _ in given]
        cluster, medoids = merge([entry for _, entry in given], np.array(owner), radius)
        owners += owner
        clusters += [len(things) + code for code in cluster]
        things += medoids
        thing_task += [task] * len(medoids)
    row, thing, task_of, known = (np.array(x, int) for x in (owners, clusters, thing_task, [*gold]))
    truth = np.where(np.isin(task_of, known), 0, -1)
    truth[thing[row == _GOLD]] = 1
    return Sightings(answers, row[row != _GOLD], thing[row != _GOLD], task_of, truth, known), things
