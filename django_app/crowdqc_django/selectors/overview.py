"""What needs a lead's eye in a project."""

from datetime import timedelta

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from crowdqc_django.host import accounts
from crowdqc_django.models import Annotator, Assignment, Attention, Gold, Mode, Project, Task
from crowdqc_django.selectors.gold_book import gold_book
from crowdqc_django.selectors.standing import unseen_gold
from crowdqc_plugin.assessment import STATUSES

TASK_LISTS = {
    "all": "All tasks",
    "attention": "Need you",
    "open": "Waiting for answers",
    "finished": "Finished",
    "reserved": "Reserved",
    "unfunded": "Unfunded",
    "bought": "Paid for",
    "malformed": "With a malformed answer",
    **dict(Attention.choices[1:]),
    "agreed": "Agreed",
    "uncertain": "Uncertain",
    "single": "One vote",
    "tie": "Tied",
    "decided": "Decided by a lead",
    "gold": "Gold",
    "unlabelled": "Unlabelled",
}
_FILTERS = {
    "all": Q(),
    "attention": Q(attention__in=Attention.values, is_gold=False),
    "reserved": Q(held__gt=0),
    **{name: Q(attention=name) for name in Attention.values},
    **{name: Q(status=name) for name in STATUSES},
}

GOLD_RUNNING_LOW = 5
_RECENTLY = timedelta(days=14)


def tasks(project: Project, show: str = "all") -> QuerySet[Task]:
    rows = project.tasks.filter(host_id__isnull=False).order_by("host_id")
    if show in ("open", "unfunded"):
        queue = project.tasks.filter(place__isnull=False).order_by("place", "pk")
        if show == "open":
            return queue
        # Those past what the budget can still buy, even at one answer each.
        return queue.none() if project.labels_left is None else queue[project.labels_left :]
    if show == "malformed":
        return rows.filter(pk__in=project.answers.filter(problems__isnull=False).values("task"))
    if show == "bought":
        paid = project.assignments.filter(state=Assignment.State.PAID)
        return rows.filter(pk__in=paid.values("task"))
    return rows.filter(finished(project) if show == "finished" else _FILTERS[show])


def finished(project: Project) -> Q:
    """Tasks whose votes have made them sure enough, and that want no more."""
    sure = Q(status__in=("agreed", "single"), confidence__gte=project.target_confidence)
    return sure & Q(place__isnull=True)


def running_out_of_gold(project: Project) -> dict[Annotator, int]:
    """People at work who have little gold left that could test them, and how much."""
    recent = project.annotators.filter(
        source=Annotator.Source.PERSON,
        pause="",
        paid__gt=0,
        last_active__gt=timezone.now() - _RECENTLY,
    )
    people = {person.pk: person for person in recent}
    met: dict[int, set[int]] = {pk: set() for pk in people}
    for person, gold in project.checks.filter(annotator__in=people).values_list(
        "annotator", "gold"
    ):
        met[person].add(gold)
    joined = accounts.joined_at([person.user_id for person in people.values()])
    left = {p: len(unseen_gold(project, p, met[pk], joined=joined)) for pk, p in people.items()}
    return {person: count for person, count in left.items() if count < GOLD_RUNNING_LOW}


def tasks_to_read(project: Project) -> int:
    """What is left of the backfill."""
    return project.tasks.filter(unsynced=True).count()


def gold_states(project: Project) -> dict[str, int]:
    live = project.gold.filter(task__host_id__isnull=False)
    return dict(live.values_list("state").annotate(n=Count("*")))


def gold_warnings(project: Project) -> list[str]:
    states = gold_states(project)
    set_aside = [
        f"{states[state]} gold {state.label[0].lower()}{state.label[1:]}."
        for state in (Gold.State.QUARANTINED, Gold.State.SUSPENDED)
        if state in states
    ]
    return set_aside + supply_warnings(project)


def supply_warnings(project: Project) -> list[str]:
    """Why there may be too little gold to test people with."""
    entries = gold_book(project).entries.values()
    warnings = []
    if project.mode != Mode.CONTROL:
        if entries and project.controlled_since:
            warnings.append(
                "Outside control, every member can read the answers given to gold tasks. If you"
                " take control again, today's members will not be tested on that gold."
            )
        return warnings
    if not any(not entry.practice for entry in entries):
        return ["There is no gold, so nobody is tested or paused."]
    exposed = sum(bool(entry.readable_until) for entry in entries if not entry.practice)
    if exposed and not project.test_exposed_gold:
        warnings.append(
            f"{exposed} gold could be read outside control, and tests only people who joined later."
        )
    if low := running_out_of_gold(project):
        names = ", ".join(str(person) for person in list(low)[:5]) + (
            " and others" if len(low) > 5 else ""
        )
        warnings.append(f"Gold is running out: fewer than {GOLD_RUNNING_LOW} unseen for {names}.")
    return warnings
