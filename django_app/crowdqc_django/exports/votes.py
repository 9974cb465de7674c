"""One row a vote, in the long layout that `crowdqc aggregate` reads."""

import hmac
from collections.abc import Iterator
from itertools import islice
from typing import Any

from crowdqc_django.exports.files import File, table
from crowdqc_django.exports.own_ids import OwnId
from crowdqc_django.exports.sources import Source
from crowdqc_django.host import data
from crowdqc_django.models import Annotator, Project
from crowdqc_plugin.aggregation.pairwise import items_of

_BATCH = 2000


def votes_file(project: Project, style: str, id_field: str = "", pseudonyms: bool = False) -> File:
    own, questions = OwnId.of(Source(project), id_field), project.form.questions
    names = ["task", *own.names, "worker"]
    names += ["question"] if len(questions) > 1 else []
    names += ["left", "right"] if any(k.name == "pairwise" for k in questions.values()) else []
    names += ["label", "confidence"] if project.form.confidence_controls else ["label"]
    # Who worked when is enough to tell who is who.
    names += ["seconds", "paused"] if pseudonyms else ["seconds", "submitted", "paused"]
    rows = ([vote.get(name) for name in names] for vote in _votes(project, own, pseudonyms))
    return table(f"project-{project.pk}-votes", style, names, rows)


def _votes(project: Project, own: OwnId, pseudonyms: bool) -> Iterator[dict[str, Any]]:
    questions, people = project.form.questions, _People(project, pseudonyms)
    standing = project.tasks.filter(host_id__isnull=False, answers__stands=True).order_by("host_id")
    fields = ("id", "annotator", "labels", "confidence", "seconds", "answered_at")
    rows = standing.values_list("host_id", *(f"answers__{f}" for f in fields)).iterator(_BATCH)
    while batch := list(islice(rows, _BATCH)):
        tasks = data.tasks(project.pk, {row[0] for row in batch}) if own.fields else {}
        for task, pk, author, labels, stated, seconds, at in batch:
            worker, paused = people.describe(author, pk)
            shared = {"task": task, "worker": worker, "seconds": seconds, "paused": paused}
            shared["submitted"] = at.isoformat()
            if task in tasks:
                shared.update(zip(own.names, own.cells(tasks[task].data), strict=True))
            for name in (name for name in questions if name in labels):
                vote = {"question": name, "label": labels[name]}
                vote["confidence"] = (stated or {}).get(name)
                if questions[name].name == "pairwise":
                    vote["left"], vote["right"] = items_of(labels[name])
                    vote["label"] = vote["left"] if "loser" in labels[name] else "draw"
                yield shared | vote


class _People:
    def __init__(self, project: Project, pseudonyms: bool) -> None:
        self.project, self.pseudonyms = project, pseudonyms
        self.known: dict[int, tuple[str, bool, bool]] = {}

    def describe(self, pk: int, answer: int) -> tuple[str, bool]:
        """A source's name, and whether it is paused."""
        if pk not in self.known:  # Someone may give their first answer during a download.
            self.known = {
                one.pk: (self._name(one), bool(one.pause), one.source == Annotator.Source.OWNERLESS)
                for one in self.project.annotators.all()
            }
        name, paused, ownerless = self.known[pk]
        return f"{name} {answer}" if ownerless else name, paused

    def _name(self, person: Annotator) -> str:
        if person.source != Annotator.Source.PERSON:
            return f"({person.source})"
        if not self.pseudonyms:
            return person.email or f"user {person.user_id}"
        digest = hmac.digest(self.project.secret.bytes, f"pseudonym {person.pk}".encode(), "sha256")
        return f"annotator-{digest[:6].hex()}"
