"""Small hand-made tables and simulated crowds for the choice tests."""

import numpy as np

from crowdqc_plugin.answers import Answers, Column


def from_rows(rows, confidence=None, tasks=None):
    """Rows of task code, worker code and label."""
    task, worker, labels = zip(*rows, strict=True)
    return Answers(
        range(tasks or max(task) + 1),
        range(max(worker) + 1),
        np.array(task),
        np.array(worker),
        Column.of(labels),
        None if confidence is None else np.array(confidence, float),
    ).in_order()


def from_sheets(*sheets):
    """One string for each person, with one character for each task and `-` for no answer."""
    return from_rows(
        (task, worker, label)
        for worker, sheet in enumerate(sheets)
        for task, label in enumerate(sheet)
        if label != "-"
    )


def simulated(knowledge, tasks=1000, overlap=5, classes=2, seed=0, common=None, habit=None):
    """Each person knows an answer at their own rate, and otherwise guesses or gives a habit.

    `common` is the share of tasks in class 0. `habit` lists each person's guess, or -1 for any.
    """
    draw, knowledge = np.random.default_rng(seed), np.array(knowledge)
    truth = draw.integers(classes, size=tasks)
    if common:
        truth = np.where(draw.random(tasks) < common, 0, draw.integers(1, classes, size=tasks))
    worker = np.sort(draw.random((tasks, len(knowledge))).argsort()[:, :overlap]).ravel()
    task = np.repeat(np.arange(tasks), overlap)
    guess = draw.integers(classes, size=len(task))
    if habit is not None:
        guess = np.where(np.array(habit)[worker] < 0, guess, np.array(habit)[worker])
    label = np.where(draw.random(len(task)) < knowledge[worker], truth[task], guess)
    column = Column(label, list(range(classes)))
    return Answers(range(tasks), range(len(knowledge)), task, worker, column), truth


def accuracy(fit, truth):
    return np.mean(np.array(fit.labels) == truth)


def gold_of(truth, count):
    return {task: [int(truth[task])] for task in range(count)}
