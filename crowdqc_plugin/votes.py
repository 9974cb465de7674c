"""From the rows of a table to one vote for each person and task."""

from collections import defaultdict

import numpy as np

from crowdqc_plugin.answers import Answers, Column, Floats, Gold, Table
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.kinds.base import Kind


def collect_votes(kind: Kind, table: Table, gold: Table | None = None) -> tuple[Answers, Gold]:
    """Blanks are no votes. Of repeats the last counts, but on gold the first."""
    missing = [name for name in ("task", "worker", *kind.columns) if name not in table]
    if missing:
        raise CrowdqcError(f"The answers have no column named {' or '.join(missing)}.")
    cells = table["label"]
    if len(kind.columns) > 1:
        rows = zip(*(table[name].cells() for name in kind.columns), strict=True)
        cells = Column.of(
            None if None in r else dict(zip(kind.columns, r, strict=True)) for r in rows
        )
    label = Column(cells.codes, [kind.parse(value) for value in cells.values])
    tasks = sorted({*table["task"].values, *(gold["task"].values if gold else ())}, key=str)
    workers = sorted(table["worker"].values, key=str)
    task_code = {name: code for code, name in enumerate(tasks)}
    worker_code = {name: code for code, name in enumerate(workers)}
    accepted = defaultdict(list)
    if gold:
        for name, cell in zip(gold["task"].cells(), gold["label"].cells(), strict=True):
            if cell is not None:
                accepted[task_code[name]].append(kind.parse(cell))
    task = np.array([task_code[v] for v in table["task"].values], np.int32)[table["task"].codes]
    worker = np.array([worker_code[v] for v in table["worker"].values], np.int32)
    numbers = (_numbers(table.get(name)) for name in ("confidence", "seconds"))
    answers = Answers(tasks, workers, task, worker[table["worker"].codes], label, *numbers)
    answers = answers.take(label.codes >= 0)
    slot = Column.of(map(kind.slot, label.values)).codes[answers.label.codes]
    row = np.arange(len(answers))
    preference = np.where(np.isin(answers.task, list(accepted)), row, -row)
    order = np.lexsort((preference, slot, answers.worker, answers.task))
    keys = np.stack([answers.task, answers.worker, slot])[:, order]
    first = np.ones(len(order), bool)
    first[1:] = (keys[:, 1:] != keys[:, :-1]).any(axis=0)
    return answers.take(order[first]), dict(accepted)


def _numbers(column: Column | None) -> Floats | None:
    return None if column is None else np.array([*column.values, np.nan], float)[column.codes]
