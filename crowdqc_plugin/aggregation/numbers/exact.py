"""Numbers that people count or copy, and so often give exactly alike."""

import numpy as np

from crowdqc_plugin.aggregation.hierarchy.steps import fit_steps
from crowdqc_plugin.aggregation.numbers.agreement import windows
from crowdqc_plugin.aggregation.numbers.scale import allowance
from crowdqc_plugin.aggregation.tallies import TIE, by_worker, on_gold, pair_up, total
from crowdqc_plugin.answers import Answers, Floats, Gold
from crowdqc_plugin.results import Consensus


def fit_exact(answers: Answers, values: Floats, gold: Gold, tolerance: float | None) -> Consensus:
    """A vote among the numbers given. The label is the posterior median, so never a new one."""
    distinct, code = np.unique(values, return_inverse=True)
    graded = np.full((len(values), 1), np.nan)
    for row in np.flatnonzero(on_gold(answers, gold)).tolist():
        graded[row] = values[row] in gold[int(answers.task[row])]
    share = np.full(len(distinct), 1 / (len(distinct) + 2))
    walks = fit_steps(answers, code[:, None], share, graded)
    task, number, cell = pair_up(answers.task, code)
    tasks, votes = len(answers.tasks), answers.votes()
    chance = np.zeros(len(task))
    chance[cell] = walks.reach[:, 0]
    seen = total(task, chance, tasks)

    # If the truth is none of the numbers given, it is as likely to be near one as another.
    unseen = (1 - seen[task]) * total(cell, None, len(task)) / votes[task]
    first, last = windows(task, number, distinct, allowance(distinct, tolerance))
    running = np.append(0, np.cumsum(chance + unseen / 2))
    near = np.clip(running[last] - running[first], 0, 1)

    upto = np.cumsum(chance) - (np.cumsum(seen) - seen)[task]
    excess = upto / seen[task] - 0.5
    past = np.flatnonzero(excess > -100 * TIE)
    labelled, at = np.unique(task[past], return_index=True)
    best = np.full(tasks, -1)
    best[labelled] = past[at]

    own, exactly = chance[cell], walks.credit[:, 0]
    beside = np.clip((near - chance - unseen / 2)[cell] / np.maximum(1 - own, 1e-6), 0, 1)
    return Consensus(
        labels=np.append(distinct[number], np.nan)[best].tolist(),
        confidence=np.append(near, 0)[best],
        tied=np.append((excess < 100 * TIE) & (near < 0.5 + TIE), False)[best],
        credit=np.where(votes[answers.task] > 1, exactly + (1 - exactly) * beside, np.nan),
        worker_details={"exact_rate": by_worker(answers, walks.skill)},
        warnings=walks.warnings,
    )
