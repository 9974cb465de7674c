"""Working a project's results out afresh, while people may still be labelling."""

from collections.abc import Callable

from crowdqc_django.models import Mode, Project, Task
from crowdqc_django.services import jobs, projects


def rebuild(project_id: int, advance: Callable[[int, int], None]) -> None:
    """Unlike `jobs.finish`, it leaves later answers to the workers, or it might never end."""
    projects.rebuild(project_id)
    asked = Project.objects.get(pk=project_id).changes
    followed = Project.objects.filter(pk=project_id).exclude(mode=Mode.OFF)
    unread = Task.objects.filter(project_id=project_id, unsynced=True)
    total = unread.count()
    while (project := followed.first()) and project.changes > project.settled:
        left = unread.count()
        if not left and project.settled >= asked:
            return
        advance(max(0, total - left), total)
        jobs.catch_up(project)
