"""Where a project stands, and what a lead should look at."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, Sum

from crowdqc_django.models import Annotator, Attention, Gold, Mode, Project
from crowdqc_django.selectors import overview
from crowdqc_plugin.assessment import STATUSES

_SAMPLE_FOR_EACH_PERSON = 20
_SAMPLE_RANGE = (50, 1000)


@dataclass(frozen=True)
class Offer:
    """Labels that a lead could buy."""

    labels: int
    cost: Decimal
    funded: bool


def offer(project: Project, labels: int) -> Offer:
    left = project.labels_left
    return Offer(labels, labels * project.price, left is None or left >= labels)


@dataclass(frozen=True)
class Progress:
    statuses: dict[str, int]
    expected_accuracy: float | None
    """The mean confidence of the labels, gold aside. None while no two votes can be compared."""
    votes_a_task: float | None
    saved: int | None
    """On the agreed tasks, against `overlap` answers each, less the answers spent on gold."""
    second_opinions: Offer | None
    """A sample to label twice, while no task has more than one vote."""


def progress(project: Project) -> Progress:
    grouped = project.tasks.values_list("status").annotate(
        Count("host_id"), Sum("attempts"), Sum("confidence"), Count("confidence")
    )
    rows = {status: totals for status, *totals in grouped.exclude(host_id=None)}
    tasks, answers, confidence, labelled = (
        {status: (rows[status][at] or 0) if status in rows else 0 for status in STATUSES}
        for at in range(4)
    )
    voted = ("agreed", "uncertain", "single", "tie", "decided")
    compared = tasks["agreed"] + tasks["uncertain"] + tasks["tie"]
    accuracy = sum(confidence[s] for s in voted) / max(1, sum(labelled[s] for s in voted))
    saved = project.overlap * tasks["agreed"] - answers["agreed"] - answers["gold"]
    sample = None
    if tasks["single"] and not compared and not project.tasks.filter(asked__gt=0).exists():
        size = max(_SAMPLE_RANGE[0], _SAMPLE_FOR_EACH_PERSON * project.people)
        sample = offer(project, min(size, _SAMPLE_RANGE[1], tasks["single"]))
    return Progress(
        statuses=tasks,
        expected_accuracy=accuracy if compared or (tasks["gold"] and tasks["single"]) else None,
        votes_a_task=answers["agreed"] / tasks["agreed"] if tasks["agreed"] else None,
        saved=saved if tasks["agreed"] else None,
        second_opinions=sample,
    )


@dataclass(frozen=True)
class Agenda:
    paused: list[Annotator]
    """Those with an open appeal first, then the latest."""
    slipping: list[Annotator]
    stuck: dict[str, int]
    """Tasks that more answers will not settle, by cause."""
    open: int
    unfunded: int
    malformed: int
    quarantined: int
    suspended: int
    gold_warnings: list[str]
    tasks_to_read: int


def agenda(project: Project) -> Agenda:
    people = list(project.annotators.filter(source=Annotator.Source.PERSON).defer("breakdown"))
    paused = [person for person in people if person.pause]
    paused.sort(key=lambda person: (person.appeal_open, person.paused_at), reverse=True)
    slipping = [p for p in people if not p.pause and (p.status == "at_risk" or p.flags)]
    causes = project.tasks.filter(attention__in=Attention.values, is_gold=False)
    waiting = overview.tasks(project, "open").count() if project.mode == Mode.CONTROL else 0
    left, states = project.labels_left, overview.gold_states(project)
    return Agenda(
        paused=paused,
        slipping=sorted(slipping, key=lambda person: (-person.suspicion, person.estimate or 1)),
        stuck=dict(causes.values_list("attention").annotate(Count("pk"))),
        open=waiting,
        unfunded=0 if left is None else max(0, waiting - left),
        malformed=project.answers.filter(problems__isnull=False).count(),
        quarantined=states.get(Gold.State.QUARANTINED, 0),
        suspended=states.get(Gold.State.SUSPENDED, 0),
        gold_warnings=overview.supply_warnings(project),
        tasks_to_read=overview.tasks_to_read(project),
    )
