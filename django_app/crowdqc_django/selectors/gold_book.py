"""A project's active gold, cached in each process until it changes."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

import orjson

from crowdqc_django.models import Gold, Project
from crowdqc_plugin.forms import Form, Labels


class Entry(NamedTuple):
    task_id: int
    labels: Labels
    key: bytes
    practice: bool
    readable_until: datetime | None
    known_at: datetime


@dataclass(frozen=True)
class GoldBook:
    entries: dict[int, Entry]
    form: Form
    """With each question's tolerance scaled to this gold."""
    chance: float


def answer_key(labels: Labels) -> bytes:
    return orjson.dumps(labels, option=orjson.OPT_SORT_KEYS)


def gold_book(project: Project) -> GoldBook:
    return _book(project, project.gold_stamp)


@lru_cache(maxsize=64)
def _book(project: Project, stamp: UUID) -> GoldBook:
    active = project.gold.filter(state=Gold.State.ACTIVE).order_by("pk").defer("results")
    rows = list(active.filter(task__host_id__isnull=False))
    truths = [gold.accepted[0] for gold in rows]
    questions = {
        name: kind.calibrated([truth[name] for truth in truths if name in truth])
        for name, kind in project.form.questions.items()
    }
    form = replace(project.form, questions=questions)
    entries = {
        g.pk: Entry(
            g.task_id,
            g.accepted[0],
            answer_key(g.accepted[0]),
            g.practice,
            g.readable_until,
            g.known_at,
        )
        for g in rows
    }
    return GoldBook(entries, form, form.chance(truths) if truths else 0.5)
