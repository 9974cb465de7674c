"""Answers made of marks, for the tests of spans and regions."""

from random import Random

import numpy as np

from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.forms import Form
from crowdqc_plugin.simulation.samples import sample_for


def answers_of(rows):
    """`rows[task][worker]` is a label, or None for no vote."""
    cells = [(t, w, a) for t, row in enumerate(rows) for w, a in enumerate(row) if a is not None]
    task, worker = (np.array([cell[i] for cell in cells], np.int32) for i in (0, 1))
    labels = Column.of(cell[2] for cell in cells)
    return Answers(range(len(rows)), range(max(map(len, rows))), task, worker, labels)


def question(config):
    return next(iter(Form.parse(config).questions.values()))


def crowd(name, tasks, careful, careless=0, miss=0.0, seed=0):
    """A kind, its sample's tasks as (data, truth), and the rows of a simulated crowd."""
    sample, rng = sample_for(name), Random(seed)
    made = [sample.task(rng) for _ in range(tasks)]
    rows = [
        [[m for m in sample.careful(rng, *task) if rng.random() >= miss] for _ in range(careful)]
        + [sample.careless(rng, task[0]) for _ in range(careless)]
        for task in made
    ]
    return question(sample.config), made, rows


def right(kind, fit, made):
    return np.array([kind.matches(a, t) for a, (_, t) in zip(fit.labels, made, strict=True)])


def box(x, y=0, width=20, height=20, **more):
    return {"x": x, "y": y, "width": width, "height": height, **more}


def span(start, end, label="A", **more):
    return {"start": start, "end": end, "label": label, **more}
