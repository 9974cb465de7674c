"""A project's votes, read into arrays for a fit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from crowdqc_django.models import Annotator, Answer, Gold, Project
from crowdqc_plugin.answers import Answers, Column, Flags, Floats, Ints
from crowdqc_plugin.forms import Labels

_CHUNK = 20_000


class TaskRow(NamedTuple):
    id: int
    number: int
    changed: int
    attempts: int
    skips: int
    asked: int
    digest: int | None


@dataclass(frozen=True)
class Log:
    """The answers that stand, oldest first. `form` holds each one's labels by question."""

    id: Ints
    task: Ints
    worker: Ints
    form: Column
    confidence: Column
    seconds: Floats


@dataclass(frozen=True)
class Snapshot:
    changes: int
    """`Project.changes`, read before anything else. Later changes may show, and count as missed."""
    partial: bool
    tasks: Sequence[TaskRow]
    people: Sequence[Annotator]
    """By worker code. Each answer of a deleted user has a code, and so an entry, of its own."""
    paused: Flags
    log: Log
    gold: Mapping[int, Sequence[Labels]]
    decided: Mapping[int, Labels]
    """By task code, as is `gold`."""

    def question(self, name: str) -> tuple[Answers, Ints]:
        """One question's votes, and for each its row in the log."""
        log = self.log
        labels = Column.of(form.get(name) for form in log.form.values)
        codes = labels.codes[log.form.codes]
        rows = np.flatnonzero(codes >= 0)
        rows = rows[np.lexsort((log.worker[rows], log.task[rows]))]
        stated = np.array([*(c.get(name, np.nan) for c in log.confidence.values), np.nan])
        answers = Answers(
            tasks=[task.number for task in self.tasks],
            workers=list(map(str, self.people)),
            task=log.task[rows],
            worker=log.worker[rows],
            label=Column(codes[rows], labels.values),
            confidence=None if np.isnan(stated).all() else stated[log.confidence.codes[rows]],
            seconds=log.seconds[rows],
        )
        return answers, rows

    def supposing(
        self, task_id: int, accepted: Sequence[Labels] | None, paused: Collection[int]
    ) -> Self:
        """The same votes, with one task's gold replaced and other people paused."""
        code = next(code for code, task in enumerate(self.tasks) if task.id == task_id)
        gold = {task: labels for task, labels in {**self.gold, code: accepted}.items() if labels}
        return replace(
            self, gold=gold, paused=np.array([p.pk in paused for p in self.people], bool)
        )


def take_snapshot(project: Project, only: Collection[int] | None = None) -> Snapshot:
    """Of every task, or `only` some. The project must have been read just before."""
    tasks, answers = project.tasks.all(), project.answers.all()
    if only is not None:
        tasks, answers = (
            tasks.model.objects.filter(pk__in=only),
            Answer.objects.filter(task__in=only),
        )
    live = tasks.filter(host_id__isnull=False).values_list(*TaskRow._fields)
    rows = sorted(map(TaskRow._make, live.iterator(_CHUNK)))
    code = {task.id: code for code, task in enumerate(rows)}
    ids, task_ids, authors, forms, confidence, seconds = _read_log(answers.filter(stands=True))
    people = list(project.annotators.order_by("pk"))

    # An answer may have come in for a task that was added since the tasks were read.
    known = np.array(list(code), np.int64)
    kept = np.flatnonzero(np.isin(task_ids, known))
    kept = kept[np.argsort(ids[kept])]
    worker = np.searchsorted([person.pk for person in people], authors[kept])
    for at, person in enumerate(list(people)):
        if person.source == Annotator.Source.OWNERLESS:
            count = int((own := worker == at).sum())
            worker[own] = len(people) + np.arange(count)
            people += [person] * count
    task = np.searchsorted(known, task_ids[kept])
    gold = project.gold.filter(state=Gold.State.ACTIVE).values_list("task", "accepted")
    decided = project.decisions.values_list("task", "labels")
    return Snapshot(
        changes=project.changes,
        partial=only is not None,
        tasks=rows,
        people=people,
        paused=np.array([bool(person.pause) for person in people], bool),
        log=Log(ids[kept], task, worker, forms.take(kept), confidence.take(kept), seconds[kept]),
        gold={code[task]: labels for task, labels in gold if task in code},
        decided={code[task]: labels for task, labels in decided if task in code},
    )


def _read_log(answers: QuerySet[Answer]) -> tuple[Ints, Ints, Ints, Column, Column, Floats]:
    # As text, so that each distinct answer is parsed and kept once.
    texts = (Cast(name, TextField()) for name in ("labels", "confidence"))
    rows = answers.values_list("pk", "task", "annotator", "seconds", *texts).iterator(_CHUNK)
    seen: list[dict[str | None, int]] = [{None: -1}, {None: -1}]
    chunks: list[Any] = [np.empty((6, 0))]
    while chunk := list(islice(rows, _CHUNK)):
        *numbers, forms, confidence = zip(*chunk, strict=True)
        codes = (
            [known.setdefault(text, len(known) - 1) for text in column]
            for known, column in zip(seen, (forms, confidence), strict=True)
        )
        chunks.append(np.array([*numbers, *codes], float))
    table = np.hstack(chunks)
    ids, tasks, authors, *coded = table[[0, 1, 2, 4, 5]].astype(np.int64)
    parsed = [
        Column(codes, [orjson.loads(text) for text in known if text is not None])
        for codes, known in zip(coded, seen, strict=True)
    ]
    return ids, tasks, authors, parsed[0], parsed[1], table[3]
