"""Votes for the tests of the kinds whose answers are sets, paths, numbers and orders."""

from random import Random

import numpy as np

from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.forms import Form, QuestionSettings
from crowdqc_plugin.simulation.samples import sample_for


def question(tags, **settings):
    """The question named q on a form that also shows a text named t."""
    config = f'<View><Text name="t" value="$text"/>{tags}</View>'
    return Form.parse(config, {"q": QuestionSettings(**settings)}).questions["q"]


def item(**value):
    return [{"from_name": "q", "value": value}]


def votes(rows, tasks=0, workers=0):
    """Answers from rows of a task's code, a worker's code and a label."""
    task, worker = (np.array([row[at] for row in rows], np.int32) for at in (0, 1))
    sizes = max(tasks, task.max(initial=-1) + 1), max(workers, worker.max(initial=-1) + 1)
    labels = Column.of(row[2] for row in rows)
    return Answers(*map(range, sizes), task, worker, labels).in_order()


def by_person(*people):
    """Answers from each person's labels for tasks 0, 1, 2 and so on; None is no answer."""
    rows = [(t, w, label) for w, labels in enumerate(people) for t, label in enumerate(labels)]
    return votes([row for row in rows if row[2] is not None])


def sample_crowd(name, tasks=150, each=3, people=10, careless=0, seed=0):
    """The sample's question, rows and truths. The first `careless` people do not look."""
    sample, rng = sample_for(name), Random(seed)
    rows, truths = [], []
    for task in range(tasks):
        data, truth = sample.task(rng)
        truths.append(truth)
        for worker in rng.sample(range(people), each):
            guess = worker < careless
            label = sample.careless(rng, data) if guess else sample.careful(rng, data, truth)
            rows.append((task, worker, label))
    return Form.parse(sample.config).questions["answer"].calibrated(truths), rows, truths
