"""crowdqc's columns and actions in Label Studio's Data Manager.

The list of columns and the check on actions are hooked in by name, in `host.settings`.
"""

from data_manager.managers import TaskQuerySet
from data_manager.serializers import DataManagerTaskSerializer

from crowdqc_django.host import grid_actions, grid_columns


def install() -> None:
    """Hook into the Data Manager. Called once, when the app is ready."""
    grid_actions.register()
    # Label Studio's annotation map would miss child filters, and cannot drop a filter.
    TaskQuerySet.prepared = grid_columns.with_filters(TaskQuerySet.prepared)
    # Its TASK_SERIALIZER setting would put the values into imports and webhooks as well.
    DataManagerTaskSerializer.to_representation = grid_columns.with_values(
        DataManagerTaskSerializer.to_representation
    )
