"""Alerts by e-mail and webhook: their settings, and sending each one once."""

import logging
import threading
from typing import Any

from django.db import connection

from crowdqc_django.host.accounts import User
from crowdqc_django.models import Project
from crowdqc_django.models.records import Alert, AlertSettings
from crowdqc_django.selectors import alerts
from crowdqc_django.services.alert_channels import Parcel, deliver
from crowdqc_django.services.ledger import locked, note_change, record
from crowdqc_plugin.errors import CrowdqcError

logger = logging.getLogger("crowdqc")


def configure(project_id: int, actor: User, link: str, **changes: Any) -> AlertSettings:
    """Set `recipients`, `webhook_url` or `topics`. Switching on sends no old events."""
    with locked(project_id) as project:
        leads = alerts.possible_recipients(project)
        if others := sorted(set(changes.get("recipients", ())) - leads.keys()):
            raise CrowdqcError(f"recipients: user {others[0]} does not lead this project.")
        chosen = alerts.settings_of(project)
        # The webhook's address is often a secret, so the history says only what changed.
        event = record(project, actor, "alerts changed", changed=sorted(changes))
        if not chosen.on:
            chosen.last_event, chosen.announced = event.pk, []
        for name, value in changes.items():
            setattr(chosen, name, value if name == "webhook_url" else sorted(set(value)))
        chosen.link = link
        chosen.save()
        return chosen


def ask_for_test(project_id: int, actor: User) -> None:
    with locked(project_id) as project:
        if not alerts.settings_of(project).on:
            raise CrowdqcError("Alerts are off. Save a recipient or a webhook first.")
        record(project, actor, alerts.TEST_ASKED)
        note_change(project)  # Wakes a worker.


def send_due(project_id: int) -> None:
    """Never raises, and leaves the waiting on other servers to a thread."""
    try:
        if parcel := collect(project_id):
            threading.Thread(target=_deliver_and_close, args=[parcel], name="crowdqc-alert").start()
    except Exception:
        logger.exception("project=%s could not look for alerts", project_id)


def collect(project_id: int) -> Parcel | None:
    """Claim what is due. It is marked before it is sent, so a crash cannot send it twice."""
    seen = AlertSettings.objects.select_related("project").filter(project=project_id).first()
    if seen is None or not seen.on:
        return None
    # The slow reads come first and without the lock, which most calls never need.
    holding = alerts.conditions(seen.project, seen.topics)
    news = list(alerts.news(seen.project, seen.last_event))
    if not news and sorted(holding) == seen.announced:
        return None
    with locked(project_id) as project:
        chosen = alerts.settings_of(project)
        due = [(topic, text) for pk, topic, text in news if pk > chosen.last_event]
        due += [told for key, told in holding.items() if key not in chosen.announced]
        chosen.last_event = max([chosen.last_event, *(pk for pk, _, _ in news)])
        chosen.announced = sorted(holding)
        chosen.save()
        return _pack(project, chosen, due)


def _pack(project: Project, chosen: AlertSettings, due: list[tuple[str, str]]) -> Parcel | None:
    wanted = {*chosen.topics, alerts.TEST}
    made = Alert.objects.bulk_create(
        Alert(project=project, topic=topic, text=text) for topic, text in due if topic in wanted
    )
    leads = alerts.possible_recipients(project)
    emails = [leads[pk] for pk in chosen.recipients if pk in leads]
    return Parcel(project, made, emails, chosen.webhook_url, chosen.link) if made else None


def _deliver_and_close(parcel: Parcel) -> None:
    try:
        deliver(parcel)
    finally:
        connection.close()
