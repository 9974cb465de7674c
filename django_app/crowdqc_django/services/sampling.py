"""Tasks drawn by lot: for a lead to audit, or for a second person to label."""

from random import Random

from django.db.models import F, QuerySet

from crowdqc_django.host.accounts import User
from crowdqc_django.models import Project, Task
from crowdqc_django.models.workspace import SpotCheck
from crowdqc_django.services import decisions
from crowdqc_django.services.ledger import locked, record
from crowdqc_plugin.errors import CrowdqcError

MOST_DRAWN = 1000


def draw_audit(project_id: int, actor: User, size: int) -> int:
    """Add labelled tasks to the random audit, and say how many there were to add."""
    with locked(project_id) as project:
        labelled = project.tasks.filter(confidence__isnull=False, spot_check__isnull=True)
        drawn = _draw(project, labelled, "pk", size)
        if not drawn:
            raise CrowdqcError("There is no label left to draw for the audit.")
        SpotCheck.objects.bulk_create(SpotCheck(project=project, task_id=pk) for pk in drawn)
        record(project, actor, "audit drawn", tasks=len(drawn))
        return len(drawn)


def judge(project_id: int, actor: User, task: int, right: bool, note: str = "") -> None:
    """Say whether a drawn task's label is right. The label itself stays as it is."""
    with locked(project_id) as project:
        if not project.spot_checks.filter(task__host_id=task).update(right=right):
            raise CrowdqcError(f"Task {task} was not drawn for the audit.")
        action = "audited as right" if right else "audited as wrong"
        record(project, actor, action, note, task_number=task)


def label_twice(project_id: int, actor: User, size: int) -> int:
    """Buy a second answer for some tasks that have one, and say for how many."""
    project = Project.objects.get(pk=project_id)
    single = project.tasks.filter(status="single", asked__lte=F("attempts"))
    drawn = _draw(project, single, "number", size)
    if not drawn:
        raise CrowdqcError("No task with a single answer is left to ask about.")
    decisions.ask_again(project_id, actor, drawn, "A random sample, to be labelled twice.")
    return len(drawn)


def _draw(project: Project, tasks: QuerySet[Task], field: str, size: int) -> list[int]:
    if not 1 <= size <= MOST_DRAWN:
        raise CrowdqcError(f"Draw from 1 to {MOST_DRAWN} tasks at a time, not {size}.")
    pool = sorted(tasks.filter(is_gold=False, host_id__isnull=False).values_list(field, flat=True))
    return Random(f"{project.secret} {len(pool)}").sample(pool, min(size, len(pool)))
