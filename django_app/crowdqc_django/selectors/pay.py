"""Pay statements, from the ledger of assignments.

The open period is the whole ledger less what closed periods have paid, so each label is on exactly
one statement whatever any clock says.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from typing import Any, TypeAlias

from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from crowdqc_django.exports.sources import UnknownRecord
from crowdqc_django.models import Annotator, Assignment, Project
from crowdqc_django.models.records import PayLine, PayPeriod
from crowdqc_django.services import reports
from crowdqc_django.services.ledger import locked

Tally: TypeAlias = Counter[tuple[int, str, Decimal]]
"""Labels by annotator, purpose and price."""

_ITEMS = [name for name, _ in PayLine._meta.get_field("item").choices or ()]


@dataclass(frozen=True)
class Statement:
    person: Annotator
    lines: list[PayLine]

    @property
    def labels(self) -> int:
        return sum(line.labels for line in self.lines)

    @property
    def total(self) -> Decimal:
        return sum((line.amount for line in self.lines), Decimal(0))


@dataclass(frozen=True)
class Payroll:
    """Everyone's statement for one period."""

    number: int
    closed: bool
    starts_at: datetime | None
    ends_at: datetime | None
    currency: str
    statements: list[Statement]

    @property
    def labels(self) -> int:
        return sum(statement.labels for statement in self.statements)

    @property
    def total(self) -> Decimal:
        return sum((statement.total for statement in self.statements), Decimal(0))


def periods(project: Project) -> QuerySet[PayPeriod]:
    totals = project.pay_periods.annotate(
        labels=Sum("lines__labels", default=0), total=Sum("lines__amount", default=0)
    )
    return totals.order_by("-number")


def payroll(project: Project, period: int | None = None, user: int | None = None) -> Payroll:
    """Of a period, by default the open one, and of everyone or one user."""
    last = project.pay_periods.first()
    open_number = last.number + 1 if last else 1
    if period in (None, open_number):
        lines = unpaid_lines(project, _whole_ledger(project))
        lines += project.pay_lines.filter(period=None)
        statements = _statements(project, lines, user)
        starts_at = last.ends_at if last else None
        return Payroll(open_number, False, starts_at, None, project.currency, statements)
    closed = project.pay_periods.filter(number=period or 0).first()
    if closed is None:
        raise UnknownRecord(f"This project has no pay period {period}.")
    statements = _statements(project, closed.lines.all(), user)
    span = closed.starts_at, closed.ends_at
    return Payroll(closed.number, True, *span, closed.currency, statements)


def unpaid_lines(project: Project, ledger: Tally) -> list[PayLine]:
    """New lines, not saved, for the part of the ledger that is on no closed statement."""
    closed = project.pay_lines.exclude(item=PayLine.CORRECTION)
    paid = _as_tally(closed.values_list("annotator", "item", "price").annotate(n=Sum("labels")))
    return [
        PayLine(
            project=project, annotator_id=person, item=item, price=price, labels=n, amount=n * price
        )
        for (person, item, price), n in (ledger - paid).items()
    ]


def tally(project: Project, until: datetime) -> Tally:
    return _count(project.assignments.filter(state=Assignment.State.PAID, paid_at__lte=until))


def _count(paid: QuerySet[Assignment]) -> Tally:
    return _as_tally(paid.values_list("annotator", "purpose", "price").annotate(n=Count("*")))


def checkpoint(project: Project) -> dict[str, Any]:
    """The ledger so far, added up by a worker."""
    with locked(project.pk):  # Once the lock is ours, every earlier payment has been committed.
        now = timezone.now()
    counts = tally(project, now)
    rows = [[person, item, str(price), n] for (person, item, price), n in counts.items()]
    return {"at": now.isoformat(), "rows": rows}


def _whole_ledger(project: Project) -> Tally:
    known = reports.request(project.pk, checkpoint).result if project.large else None
    if known is None:
        return tally(project, timezone.now())
    # By annotator, because that is how the time of payment is indexed.
    since = Assignment.objects.filter(annotator__project=project, paid_at__gt=known["at"])
    return _as_tally(known["rows"]) + _count(since)


def _as_tally(rows: Iterable[Any]) -> Tally:
    return Counter({(person, item, Decimal(price)): n for person, item, price, n in rows})


def _statements(project: Project, lines: Iterable[PayLine], user: int | None) -> list[Statement]:
    everyone = project.annotators.defer("breakdown", "flags")
    people = (everyone if user is None else everyone.filter(user_id=user)).in_bulk()

    def order(line: PayLine) -> tuple[Any, ...]:
        name = people[line.annotator_id].email
        return name, line.annotator_id, _ITEMS.index(line.item), line.price or 0, line.pk or 0

    chosen = sorted((line for line in lines if line.annotator_id in people), key=order)
    return [
        Statement(people[pk], list(own)) for pk, own in groupby(chosen, lambda x: x.annotator_id)
    ]
