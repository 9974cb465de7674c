"""What each extra vote on a task buys, beside one expert and the average individual."""

from dataclasses import dataclass

import numpy as np
from scipy.special import comb

from crowdqc_plugin.aggregation.tallies import highest, on_gold
from crowdqc_plugin.answers import Answers, Column, Floats, Gold, Ints
from crowdqc_plugin.insights.classes import class_counts, distinct, graded
from crowdqc_plugin.insights.statistics import means
from crowdqc_plugin.kinds.base import Kind

MOST_VOTES = 11
MOST_REFITTED_TASKS = 200


@dataclass(frozen=True)
class VoteCurve:
    accuracy: list[float]
    """With 1, 2, 3... votes, always on the same tasks."""
    expert: float
    """Of the voter on each task who has the best record on the other tasks."""
    tasks: Ints

    @property
    def individual(self) -> float:
        return self.accuracy[0]


def accuracy_by_votes(kind: Kind, answers: Answers, truth: Gold) -> VoteCurve | None:
    """Accuracy as votes are added, as far as half of the tasks with several votes go.

    A choice takes the plurality, exactly, over every way to draw the votes. Other kinds are
    aggregated by their own method on one seeded draw.
    """
    answers = answers.take(on_gold(answers, truth))
    votes = answers.votes()
    if votes.max(initial=0) < 2:
        return None
    most = min(MOST_VOTES, int(np.median(votes[votes > 1])))
    right = graded(kind, answers, truth)
    record = _record_elsewhere(answers.worker, right)
    rows, tasks = votes[answers.task] >= most, np.flatnonzero(votes >= most)
    answers, right, record = answers.take(rows), right[rows], record[rows]
    best = highest(answers.task, record, len(votes))
    expert = means(answers.task, np.where(record == best[answers.task], right, np.nan), len(votes))
    if kind.name == "choice":
        curve = _plurality_curve(answers, right, tasks, most)
    else:
        individual = float(means(answers.task, right, len(votes))[tasks].mean())
        curve = [individual, *_refitted_curve(kind, answers, truth, tasks, most)]
    return VoteCurve(curve, float(expert[tasks].mean()), tasks)


def _record_elsewhere(worker: Ints, right: Floats) -> Floats:
    """Each answer is left out of its author's record, or the expert would be picked by luck."""
    passed, seen = np.bincount(worker, right)[worker] - right, np.bincount(worker)[worker] - 1
    record: Floats = (passed + 1) / (seen + 2)
    return record


def _plurality_curve(answers: Answers, right: Floats, tasks: Ints, most: int) -> list[float]:
    label = distinct(answers.label)
    merged = Column(np.where(right == 1, 0, label.codes + 1), [None, *label.values])
    counts = class_counts(answers.task, merged)
    ends, classes, votes = counts.indptr.tolist(), counts.indices.tolist(), counts.data.tolist()
    splits: dict[tuple[float, ...], int] = {}
    for task in tasks.tolist():
        row = votes[ends[task] : ends[task + 1]]
        split = (row[0], *sorted(row[1:])) if classes[ends[task]] == 0 else (0, *sorted(row))
        splits[split] = splits.get(split, 0) + 1
    total = np.zeros(most)
    for width in {len(split) for split in splits}:
        alike = [split for split in splits if len(split) == width]
        total += np.array([splits[split] for split in alike]) @ _win_chances(np.array(alike), most)
    curve: list[float] = (total / len(tasks)).tolist()
    return curve


def _win_chances(splits: Floats, most: int) -> Floats:
    """For each row of (right votes, each rival's votes), the chance to win with 1..most of them.

    Draws are counted by multiplying polynomials in the number of votes drawn. A tie with t rivals
    wins 1/(t+1) of the time, which is the integral of y^t over 0..1: hence the quadrature.
    """
    nodes, weights = np.polynomial.legendre.leggauss(most // 2 + 1)
    y, drawn = (nodes[:, None] + 1) / 2, np.arange(most + 1)
    ways = comb(splits[:, :, None], drawn)
    wins = np.zeros((len(splits), most + 1))
    for own in range(1, most + 1):
        draws = np.zeros((len(splits), len(y), most + 1))
        draws[:, :, own] = ways[:, 0, own, None]
        for rival in range(1, splits.shape[1]):
            before = draws.copy()
            for taken in range(1, min(own, most - own) + 1):
                factor = ways[:, rival, taken, None, None] * (y if taken == own else 1)
                draws[:, :, taken:] += before[:, :, :-taken] * factor
        wins += np.einsum("snk,n->sk", draws, weights / 2)
    chances: Floats = (wins / comb(splits.sum(axis=1)[:, None], drawn))[:, 1:]
    return chances


def _refitted_curve(
    kind: Kind, answers: Answers, truth: Gold, tasks: Ints, most: int
) -> list[float]:
    random = np.random.default_rng(0)
    chosen = np.sort(random.permutation(tasks)[:MOST_REFITTED_TASKS])
    answers = answers.take(np.isin(answers.task, chosen))
    task = np.searchsorted(chosen, answers.task)
    answers = Answers(
        chosen.tolist(), answers.workers, task, answers.worker, distinct(answers.label)
    )
    turn = np.empty(len(task), int)
    turn[np.lexsort((random.random(len(task)), task))] = np.arange(len(task)) - np.searchsorted(
        task, task
    )
    curve = []
    for votes in range(2, most + 1):
        labels = kind.aggregate(answers.take(turn < votes), {}).labels
        passed = [
            label is not None and any(kind.matches(label, known) for known in truth[code])
            for code, label in zip(answers.tasks, labels, strict=True)
        ]
        curve.append(float(np.mean(passed)))
    return curve
