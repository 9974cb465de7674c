"""Run a campaign on answers that were already given, paying for each one that it looks at."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from random import Random

import numpy as np

from crowdqc_plugin.answers import Answers, Column, Gold, Ints, Label
from crowdqc_plugin.campaign import Campaign
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.rules import Rules


@dataclass(frozen=True)
class Outcome:
    labels: Mapping[int, Label]
    """By task code."""
    spent: int
    idle: float
    """The share of visits, up to the last purchase, that got no task."""


def replay(
    kind: Kind,
    answers: Answers,
    gold: Gold,
    rules: Rules,
    budget: int | None,
    seed: int = 0,
    burst: float = 0.1,
) -> Outcome:
    """People come by in shuffled order, as often as they answered, for tasks that they answered."""
    unbought: dict[int, dict[int, Label]] = defaultdict(dict)
    visits = answers.worker.tolist()
    for worker, task, label in zip(
        visits, answers.task.tolist(), answers.label.cells(), strict=True
    ):
        unbought[worker][task] = label
    tasks = [task for task in np.unique(answers.task).tolist() if task not in gold]
    draw = Random(seed)
    draw.shuffle(visits)
    draw.shuffle(tasks)
    campaign = Campaign(
        tasks,
        gold={task: accepted[0] for task, accepted in gold.items()},
        budget=budget,
        seed=seed,
        kind=kind,
        burst=burst,
        patience=round(burst**2 * len(visits) / 4),
        **{field.name: getattr(rules, field.name) for field in fields(rules)},
    )
    last = 0
    for visit, worker in enumerate(visits, start=1):
        if campaign.left == 0:
            break
        task = campaign.next_task(worker, among=unbought[worker])
        if task is not None:
            campaign.record(task, worker, unbought[worker].pop(task))
            last = visit
    return Outcome(campaign.labels(), campaign.spent, 1 - campaign.spent / last if last else 0)


def is_replayable(kind: Kind, answers: Answers) -> bool:
    """Whether there is a label for each task, from one answer for each person and task."""
    repeated = (np.diff(answers.task) == 0) & (np.diff(answers.worker) == 0)
    return kind.output is None and not repeated.any()


def sample_tasks(answers: Answers, tasks: Ints, most_answers: int, seed: int = 0) -> Ints:
    """A random part of `tasks` with about so many answers, or all of them if they have fewer."""
    shuffled = np.random.default_rng(seed).permutation(tasks)
    taken = np.searchsorted(np.cumsum(answers.votes()[shuffled]), most_answers) + 1
    return np.sort(shuffled[:taken])


def only_tasks(answers: Answers, known: Gold, tasks: Ints) -> tuple[Answers, Gold]:
    """The answers and known labels of some tasks, which are sorted, with codes that start anew."""
    part = answers.take(np.isin(answers.task, tasks))
    workers, worker = np.unique(part.worker, return_inverse=True)
    part = replace(
        part,
        tasks=[answers.tasks[task] for task in tasks.tolist()],
        workers=[answers.workers[code] for code in workers.tolist()],
        task=np.searchsorted(tasks, part.task),
        worker=worker,
        label=Column.of(part.label.cells()),
    )
    return part, {at: known[task] for at, task in enumerate(tasks.tolist()) if task in known}


def share_right(kind: Kind, labels: Mapping[int, Label], truth: Gold) -> float:
    """The share of `truth` that `labels` match. A task with no label is wrong."""
    return sum(
        labels.get(task) is not None and any(kind.matches(labels[task], t) for t in accepted)
        for task, accepted in truth.items()
    ) / len(truth)
