"""Where a project stands, and what a lead should look at."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Avg, Count, Max, Q, Sum

from crowdqc_django.models import Annotator, Attention, Gold, Mode, Project
from crowdqc_django.selectors import overview, secrecy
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
    """The mean confidence of the labels, gold aside. None with no evidence to go on."""
    votes_a_task: float | None
    saved: int | None
    """On the finished tasks, against `overlap` answers each, less the answers spent on gold."""
    second_opinions: Offer | None
    """A sample to label twice, while no task has more than one vote."""


def progress(project: Project) -> Progress:
    voted, finished = Q(is_gold=False, votes__gt=0), overview.finished(project)
    totals = project.tasks.filter(host_id__isnull=False).aggregate(
        **{status: Count("pk", filter=Q(status=status)) for status in STATUSES},
        accuracy=Avg("confidence", filter=voted),
        done=Count("pk", filter=finished),
        answers=Sum("attempts", filter=finished, default=0),
        tests=Sum("attempts", filter=Q(is_gold=True), default=0),
        most_asked=Max("asked"),
    )
    compared, done = totals["agreed"] + totals["uncertain"] + totals["tie"], totals["done"]
    sample = None
    if totals["single"] and not compared and not totals["most_asked"]:
        size = max(_SAMPLE_RANGE[0], _SAMPLE_FOR_EACH_PERSON * project.people)
        sample = offer(project, min(size, _SAMPLE_RANGE[1], totals["single"]))
    return Progress(
        statuses={status: totals[status] for status in STATUSES},
        expected_accuracy=totals["accuracy"] if compared or totals["tests"] else None,
        votes_a_task=totals["answers"] / done if done else None,
        saved=project.overlap * done - totals["answers"] - totals["tests"] if done else None,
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
        gold_warnings=overview.supply_warnings(project) + secrecy.outlet_warnings(project),
        tasks_to_read=overview.tasks_to_read(project),
    )
