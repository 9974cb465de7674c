"""Items sorted into named buckets. A label maps each bucket that is not empty to its items."""

from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.hierarchy import fit_paths
from crowdqc_plugin.aggregation.tallies import codes_of, few_enough, means, slip_moments, total
from crowdqc_plugin.answers import Answers, Column, Floats, Gold, Ints, Label
from crowdqc_plugin.results import Consensus


def bucket_of(label: Label) -> dict[Any, str]:
    return {item: bucket for bucket, items in label.items() for item in items}


def fit_buckets(answers: Answers, gold: Gold, tolerance: float, method: str) -> Consensus:
    """Vote on each item's bucket; within a bucket, order the items by their mean place."""
    tasks, votes = answers.task.tolist(), answers.votes()
    entries = [
        (row, (tasks[row], item), (bucket,), (place + 0.5) / len(items))
        for row, label in enumerate(answers.label.cells())
        for bucket, items in label.items()
        for place, item in enumerate(items)
    ]
    rows, keys, buckets, places = zip(*entries, strict=True)
    index = codes_of(keys)
    row, cell = np.array(rows), np.array([index[key] for key in keys])
    held = {
        index[task, item]: [(bucket,)]
        for task, accepted in gold.items()
        for item, bucket in bucket_of(accepted[0]).items()
        if (task, item) in index
    }
    order = np.argsort(cell, kind="stable")
    row, cell, given = row[order], cell[order], Column.of(buckets).take(order)
    by_item = Answers(list(index), answers.workers, cell, answers.worker[row], given)
    fit = fit_paths(by_item, held, method="majority" if method == "borda" else "auto")

    labels: list[Any] = [{} if count else None for count in votes.tolist()]
    place = means(cell, np.array(places)[order], len(index)).round(9)
    homes = zip(fit.labels, place.tolist(), index.values(), index, strict=True)
    for (bucket,), _, _, (task, item) in sorted(homes):  # type: ignore[misc]
        labels[task].setdefault(bucket, []).append(item)
    owner = np.array([task for task, _ in index])

    def chance(group: Ints, right: Floats, size: int) -> Floats:
        sums = np.array([total(group, moment, size) for moment in slip_moments(1 - right)])
        return few_enough(sums, tolerance * total(group, None, size))

    credit = chance(row, np.nan_to_num(fit.credit, nan=0.5), len(answers))
    return Consensus(
        labels=labels,
        confidence=np.where(votes > 0, chance(owner, fit.confidence, len(votes)), 0),
        tied=total(owner, fit.tied, len(votes)) > tolerance * total(owner, None, len(votes)),
        credit=np.where(votes[answers.task] > 1, credit, np.nan),
        worker_details=fit.worker_details,
        warnings=fit.warnings,
    )
