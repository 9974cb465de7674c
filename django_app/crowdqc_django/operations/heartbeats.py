"""Which processes are alive. They say so in the database, which works with any broker or none."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.signals import request_started
from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone

from crowdqc_django.models.operations import Heartbeat

Role = Heartbeat.Role

EVERY_SECONDS = 5
DEAD_AFTER = timedelta(seconds=30)
_KEPT_FOR = timedelta(days=1)


def beat(role: str, name: str, **facts: bool) -> None:
    now = timezone.now()
    if not Heartbeat.objects.filter(role=role, name=name).update(seen_at=now, facts=facts):
        Heartbeat.objects.filter(role=role, seen_at__lt=now - _KEPT_FOR).delete()
        Heartbeat.objects.create(role=role, name=name, seen_at=now, facts=facts)


def sign_off(name: str) -> None:
    Heartbeat.objects.filter(name=name).delete()


def alive(role: str) -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(role=role, seen_at__gt=timezone.now() - DEAD_AFTER)


def note_web_settings(**_: Any) -> None:
    """At a web process's first request, since `crowdqc doctor` may have other settings than it."""
    request_started.disconnect(note_web_settings)
    with suppress(DatabaseError):
        beat(Role.WEB, "web", open_signup=_signup_is_open_here())


def signup_is_open() -> bool:
    web = Heartbeat.objects.filter(role=Role.WEB).first()
    return bool(web.facts["open_signup"]) if web else _signup_is_open_here()


def _signup_is_open_here() -> bool:
    return not settings.DISABLE_SIGNUP_WITHOUT_LINK  # type: ignore[misc]
