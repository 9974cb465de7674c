"""The random audit: labels drawn by lot, which a lead finds right or wrong."""

from dataclasses import asdict, dataclass

from django.db.models import Count, Q, QuerySet

from crowdqc_django.models import Project, Task
from crowdqc_plugin.insights import statistics


@dataclass(frozen=True)
class Audited(statistics.Measured):
    """`low` and `high` are the ends of a 95% interval."""

    right: int
    checked: int


def measured_accuracy(project: Project) -> Audited | None:
    """None until a lead has checked a label."""
    tally = project.spot_checks.filter(task__host_id__isnull=False).aggregate(
        found_right=Count("pk", filter=Q(right=True)), checked=Count("right")
    )
    right, checked = tally["found_right"], tally["checked"]
    found = statistics.measured_accuracy(right, checked)
    return Audited(**asdict(found), right=right, checked=checked) if found else None


def waiting(project: Project) -> QuerySet[Task]:
    """In the order drawn, so that stopping early still leaves a random sample."""
    drawn = Task.objects.filter(spot_check__project=project, spot_check__right=None)
    return drawn.filter(host_id__isnull=False, is_gold=False, confidence__isnull=False).order_by(
        "spot_check__pk"
    )
