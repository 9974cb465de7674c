"""Saved Data Manager tabs, which stock Label Studio cannot open while they use our columns."""

from data_manager.models import Filter, View
from django.db import transaction

from crowdqc_django.host.grid_columns import COLUMNS


def _is_ours(reference: str) -> bool:
    return reference.rpartition(":")[2].lstrip("-") in COLUMNS


@transaction.atomic
def forget_our_columns() -> int:
    """Drop each filter and ordering on them. Gives the number of tabs that changed."""
    ours = [pk for pk, column in Filter.objects.values_list("pk", "column") if _is_ours(column)]
    changed = set()
    for path in ("filter_group__filters__in", "filter_group__filters__children__in"):
        changed.update(View.objects.filter(**{path: ours}).values_list("pk", flat=True))
    Filter.objects.filter(pk__in=ours).delete()
    for pk, ordering in list(View.objects.values_list("pk", "ordering")):
        if any(map(_is_ours, ordering or ())):
            View.objects.filter(pk=pk).update(ordering=[o for o in ordering if not _is_ours(o)])
            changed.add(pk)
    return len(changed)
