"""Label Studio's own totals, for crowdqc's to be checked against."""

from django.db.models import Count, Q
from tasks.models import Annotation


def annotation_counts(project_id: int) -> dict[str, int]:
    """All annotations, skips included, and those flagged as ground truth."""
    return dict(
        Annotation.objects.filter(project_id=project_id).aggregate(
            annotations=Count("pk"), flagged=Count("pk", filter=Q(ground_truth=True))
        )
    )
