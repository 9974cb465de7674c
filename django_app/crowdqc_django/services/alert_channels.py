"""Handing alerts to a mail server and to a webhook."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

from django.conf import settings
from django.core import mail

from crowdqc_django.host import webhooks
from crowdqc_django.models import Project
from crowdqc_django.models.records import Alert
from crowdqc_plugin.errors import CrowdqcError

logger = logging.getLogger("crowdqc")

TIMEOUT = 5


@dataclass(frozen=True)
class Parcel:
    """The alerts of one moment, which travel together."""

    project: Project
    alerts: Sequence[Alert]
    emails: Sequence[str]
    webhook_url: str
    link: str

    @property
    def title(self) -> str:
        return " ".join(str(self.project).split())

    @property
    def text(self) -> str:
        return "\n\n".join([*(alert.text for alert in self.alerts), self.link])


def mail_is_set_up() -> bool:
    return ".dummy." not in settings.EMAIL_BACKEND


def deliver(parcel: Parcel) -> None:
    """Try each channel once, and keep how it went."""
    channels = {"email": (parcel.emails, _mail), "webhook": (parcel.webhook_url, _post)}
    outcome = {name: _attempt(send, parcel) for name, (to, send) in channels.items() if to}
    Alert.objects.filter(pk__in=[alert.pk for alert in parcel.alerts]).update(outcome=outcome)


def _attempt(send: Callable[[Parcel], None], parcel: Parcel) -> str:
    try:
        send(parcel)
    except Exception as error:
        # A library's message may hold the webhook's address, which is often a secret.
        why = str(error) if isinstance(error, CrowdqcError) else f"Failed: {type(error).__name__}."
        logger.warning("project=%s could not send an alert. %s", parcel.project.pk, why)
        return why
    return "sent"


def _mail(parcel: Parcel) -> None:
    if not mail_is_set_up():
        raise CrowdqcError("The server has no mail settings.")
    count = len(parcel.alerts)
    subject = f"[crowdqc] {parcel.title}: {count} {'alert' if count == 1 else 'alerts'}"
    connection = mail.get_connection(timeout=TIMEOUT)
    mail.send_mail(subject, parcel.text, None, list(parcel.emails), connection=connection)


def _post(parcel: Parcel) -> None:
    body = {
        "project": parcel.project.pk,
        "title": parcel.title,
        "url": parcel.link,
        # Chat tools show this field, and would read <...> in it as a mention or a link.
        "text": escape(f"{parcel.title}: {parcel.text}", quote=False),
        "alerts": [
            {"id": alert.pk, "at": alert.at.isoformat(), "topic": alert.topic, "text": alert.text}
            for alert in parcel.alerts
        ],
    }
    webhooks.post(parcel.webhook_url, body, TIMEOUT)
