"""One person's record: as a lead sees it, and as they may see it themselves."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F, QuerySet
from django.utils import timezone

from crowdqc_django.models import Annotator, Check, Project, Task
from crowdqc_django.models.workspace import TrustPoint
from crowdqc_django.selectors import standing
from crowdqc_plugin.errors import CrowdqcError

_MOST_VOTES_TO_REST = 2
_MOST_MISSES = 20
_STANDING_DELAY = timedelta(hours=1)


def person(project: Project, user_id: int) -> Annotator:
    found = project.annotators.filter(user_id=user_id).first()
    if found is None:
        raise CrowdqcError(f"User {user_id} has not worked in this project.")
    return found


def answered_by(who: Annotator) -> QuerySet[Task]:
    own = who.log.filter(stands=True).values("task")
    return Task.objects.filter(pk__in=own, host_id__isnull=False)


def resting_on(who: Annotator) -> QuerySet[Task]:
    """Tasks on which at most one other vote counts, and for which no more has been asked."""
    voted = answered_by(who).filter(
        is_gold=False,
        decision__isnull=True,
        votes__lte=_MOST_VOTES_TO_REST,
        asked__lte=F("attempts"),
    )
    return voted.none() if who.pause else voted


class Miss(NamedTuple):
    check: Check
    given: str
    truth: str


def missed_gold(project: Project, who: Annotator) -> list[Miss]:
    """The latest few."""
    missed = standing.counted(who.checks.filter(passed=False)).select_related("gold__task")
    latest, describe = (
        missed.defer("gold__results").order_by("-at")[:_MOST_MISSES],
        project.form.describe,
    )
    return [Miss(c, describe(c.given), describe(c.gold.accepted[0])) for c in latest]


def trust_history(who: Annotator) -> QuerySet[TrustPoint]:
    return who.trust_points.filter(trust__isnull=False).order_by("pk")


@dataclass(frozen=True)
class OwnStanding:
    paused: bool = False
    pause_reason: str = ""
    appeal: str = ""
    appeal_reply: str | None = None
    as_of: datetime | None = None
    answers: int | None = None
    trust: float | None = None
    low: float | None = None
    high: float | None = None


def own_standing(project_id: int, user_id: int) -> OwnStanding:
    """Figures that no single answer moves, so that none can be recognised as gold by its effect.

    They come from a point of the trust history. Those are many answers apart, are set by the
    count of answers alone, and appear on the hour, an hour late at least.
    """
    who = Annotator.objects.filter(project_id=project_id, user_id=user_id).first()
    if who is None:
        return OwnStanding()
    pause = (bool(who.pause), who.pause_reason, who.appeal, who.appeal_reply)
    cutoff = timezone.now().replace(minute=0, second=0, microsecond=0) - _STANDING_DELAY
    point = who.trust_points.filter(at__lt=cutoff).last()
    if point is None:
        return OwnStanding(*pause)
    return OwnStanding(*pause, point.at, point.answers, point.trust, point.low, point.high)
