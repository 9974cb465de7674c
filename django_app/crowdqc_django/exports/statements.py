"""Pay statements as a table, with a row for each line."""

from crowdqc_django.exports.files import File, table
from crowdqc_django.models import Project
from crowdqc_django.selectors import pay

_NAMES = (
    *("period", "state", "from", "until", "user", "email", "item"),
    *("labels", "price", "amount", "currency", "corrects", "note"),
)


def statements_file(project: Project, period: int | None = None, user: int | None = None) -> File:
    payroll = pay.payroll(project, period, user)
    span = [at and at.isoformat(timespec="seconds") for at in (payroll.starts_at, payroll.ends_at)]
    shared = [payroll.number, "closed" if payroll.closed else "open", *span]
    rows = (
        (*shared, statement.person.user_id, statement.person.email, line.item, line.labels)
        + (line.price, line.amount, payroll.currency, line.corrects, line.note)
        for statement in payroll.statements
        for line in statement.lines
    )
    stem = f"project-{project.pk}-pay-{payroll.number}" + ("" if user is None else f"-user-{user}")
    return table(stem, "csv", _NAMES, rows)
