"""Closing a pay period, and correcting pay afterwards."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

from django.utils import timezone

from crowdqc_django.host.accounts import User
from crowdqc_django.models.records import PayLine, PayPeriod
from crowdqc_django.selectors import pay
from crowdqc_django.services import people
from crowdqc_django.services.ledger import locked, record
from crowdqc_plugin.errors import CrowdqcError


def close_period(project_id: int, actor: User, through: date | None = None) -> PayPeriod:
    """Freeze everyone's statement, up to now or to the end of a day in UTC."""
    with locked(project_id) as project:
        last, end = project.pay_periods.first(), _end_of(through)
        if last and end <= last.ends_at:
            raise CrowdqcError(
                f"Period {last.number} already runs to {last.ends_at:%Y-%m-%d %H:%M} UTC."
            )
        lines = pay.unpaid_lines(project, pay.tally(project, end))
        corrections = project.pay_lines.filter(period=None)
        if not lines and not corrections.exists():
            raise CrowdqcError("Nobody has earned anything in this period.")
        period = project.pay_periods.create(
            number=last.number + 1 if last else 1,
            starts_at=last.ends_at if last else None,
            ends_at=end,
            closed_by=actor.email,
            currency=project.currency,
        )
        corrections.update(period=period)
        for line in lines:
            line.period = period
        PayLine.objects.bulk_create(lines)
        record(project, actor, "pay period closed", period=period.number, until=end)
        return period


def _end_of(day: date | None) -> datetime:
    now = timezone.now()
    if day is None or day == now.date():
        return now
    if day > now.date():
        raise CrowdqcError(f"through: {day} has not come yet in UTC.")
    return datetime.combine(day, time.max, UTC)


def correct(
    project_id: int, actor: User, user: int, amount: Decimal, note: str, corrects: int | None = None
) -> PayLine:
    """Add a line of its own to the open period. It changes no closed statement and no budget."""
    if not amount:
        raise CrowdqcError("amount: a correction must add or take away something.")
    with locked(project_id) as project:
        person = people.annotator_for(project, user)
        if corrects is not None and not project.pay_periods.filter(number=corrects).exists():
            raise CrowdqcError(f"corrects: there is no closed period {corrects}.")
        record(project, actor, "pay corrected", note, person, amount=amount, corrects=corrects)
        return project.pay_lines.create(
            annotator=person, item=PayLine.CORRECTION, amount=amount, note=note, corrects=corrects
        )
