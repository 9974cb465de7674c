import numpy as np
import pytest

from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.assessment import assess
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.work import Work
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import estimate_trust


def _answers(grid):
    """Each row is one person's labels, task by task. "-" and None are no vote."""
    cells = [
        (task, worker, label)
        for task, column in enumerate(zip(*grid, strict=True))
        for worker, label in enumerate(column)
        if label not in ("-", None)
    ]
    task, worker = (np.array([cell[i] for cell in cells], np.int32) for i in (0, 1))
    tasks, workers = [100 + t for t in range(len(grid[0]))], [f"w{w}" for w in range(len(grid))]
    return Answers(tasks, workers, task, worker, Column.of(cell[2] for cell in cells))


@pytest.fixture
def answers_of():
    return _answers


@pytest.fixture
def study_of():
    def build(answers, gold=None, kind="choice", submitted=None, question=None, **fields):
        if not isinstance(answers, Answers):
            answers = _answers(answers)
        kind, gold, unknown = kind_named(kind)(), gold or {}, np.full(len(answers), np.nan)
        found = assess(kind, answers, gold, Rules(), fields.get("paused"))
        times = (unknown if column is None else column for column in (answers.seconds, submitted))
        asked = Question("topic", kind, answers, gold, found, **(question or {}))
        work, trust = Work(answers.worker, *times), estimate_trust(found.evidence)
        return Study(answers.tasks, answers.workers, [asked], work, trust, **fields)

    return build
