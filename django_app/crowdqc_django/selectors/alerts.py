"""What a project's leads should be told."""

from collections.abc import Iterator

from crowdqc_django.host import accounts
from crowdqc_django.models import Event, Mode, Project
from crowdqc_django.models.records import AlertSettings, Topic
from crowdqc_django.selectors import overview, roles
from crowdqc_django.selectors.gold_book import gold_book

TEST = "test"
TEST_ASKED = "test alert asked for"
_TOPICS = {
    "paused": Topic.PAUSE,
    "appealed": Topic.APPEAL,
    "gold quarantined": Topic.QUARANTINE,
    TEST_ASKED: TEST,
}


def settings_of(project: Project) -> AlertSettings:
    stored = AlertSettings.objects.filter(project=project).first()
    return stored or AlertSettings(project=project, topics=Topic.values)


def possible_recipients(project: Project) -> dict[int, str]:
    """The leads, by user id. Alerts name people and gold, so nobody else may get them."""
    members, leads = accounts.members(project.organization_id), roles.lead_ids(project)
    return {pk: members[pk] for pk in sorted(leads & members.keys())}


def news(project: Project, after: int) -> Iterator[tuple[int, str, str]]:
    """The id, topic and text of each event in the history past `after` that has a topic."""
    events = project.history.filter(pk__gt=after, action__in=_TOPICS).select_related("annotator")
    return ((event.pk, _TOPICS[event.action], _told(event)) for event in events.order_by("pk"))


def _told(event: Event) -> str:
    by = f" by {event.actor}" if event.actor else ""
    sentence = {
        "paused": f"{event.annotator} was paused{by}.",
        "appealed": f"{event.annotator} appealed against their pause:",
        "gold quarantined": f"The gold on task {event.task_number} was quarantined.",
        TEST_ASKED: f"This is a test, asked for{by}.",
    }[event.action]
    return f"{sentence} {event.note}".strip()


def conditions(project: Project, topics: list[str]) -> dict[str, tuple[str, str]]:
    """What holds now and lasts: a topic and a text, under a key that names it."""
    found: dict[str, tuple[str, str]] = {}
    if project.mode != Mode.CONTROL:
        return found
    # An open reservation may yet be refunded.
    if Topic.BUDGET in topics and project.labels_left == 0 and not project.reserved:
        text = f"The budget is spent, after {project.spent:,} labels. Nobody gets more tasks."
        found[f"budget {project.spent}"] = Topic.BUDGET, text
    if Topic.GOLD_LOW in topics and gold_book(project).entries:
        for person, left in overview.running_out_of_gold(project).items():
            text = f"Gold is running out: {left} left that can test {person}."
            found[f"gold {person.pk}"] = Topic.GOLD_LOW, text
    return found
