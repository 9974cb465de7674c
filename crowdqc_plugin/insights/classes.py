"""Labels as classes: counted on each task, and graded against the truth."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from crowdqc_plugin.aggregation.tallies import on_gold, pair_up
from crowdqc_plugin.answers import Answers, Column, Floats, Gold, Ints, Label
from crowdqc_plugin.kinds.base import Kind


def distinct(label: Column) -> Column:
    """The same cells, with one code for each label in use, ordered by content alone."""
    used = np.flatnonzero(np.bincount(label.codes, minlength=1)).tolist()
    keys = [repr(label.values[code]) for code in used]
    first = dict(zip(keys, used, strict=True))
    place = {key: code for code, key in enumerate(sorted(first))}
    recode = np.zeros(len(label.values), np.intp)
    recode[used] = [place[key] for key in keys]
    return Column(recode[label.codes], [label.values[first[key]] for key in place])


def class_counts(task: Ints, label: Column) -> csr_array:
    """Tasks by classes: how many votes each got."""
    shape = (int(task.max(initial=0)) + 1, max(1, len(label.values)))
    return csr_array((np.ones(len(task)), (task, label.codes)), shape=shape)


def graded(kind: Kind, answers: Answers, gold: Gold) -> Floats:
    """For each answer, 1 if it passes gold, 0 if it misses, and NaN on other tasks."""
    rows = on_gold(answers, gold)
    tasks, codes, case = pair_up(answers.task[rows], answers.label.codes[rows])
    passed = [
        any(kind.matches(answers.label.values[code], truth) for truth in gold[task])
        for task, code in zip(tasks.tolist(), codes.tolist(), strict=True)
    ]
    marks = np.full(len(answers), np.nan)
    marks[rows] = np.array(passed, float)[case]
    return marks


def confusion_matrix(
    answers: Answers, reference: Sequence[Label | None], worker: int
) -> dict[tuple[Label, Label], list[int]]:
    """One person's tasks by (reference label, their label). None is no reference."""
    own = answers.take(answers.worker == worker)
    cells: dict[tuple[Label, Label], list[int]] = {}
    for task, given in zip(own.task.tolist(), own.label.cells(), strict=True):
        if reference[task] is not None:
            cells.setdefault((reference[task], given), []).append(task)
    return cells
