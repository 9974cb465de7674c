"""Buying another answer wherever a label rests on one person."""

from crowdqc_django.host.accounts import User
from crowdqc_django.models import Project
from crowdqc_django.selectors import profiles
from crowdqc_django.services import decisions
from crowdqc_plugin.errors import CrowdqcError

MOST_AT_ONCE = 1000


def relabel(project_id: int, user_id: int, actor: User, note: str = "") -> int:
    """Says how many tasks were queued. The least certain go first."""
    person = profiles.person(Project.objects.get(pk=project_id), user_id)
    resting = profiles.resting_on(person).order_by("confidence", "pk")
    tasks = list(resting.values_list("number", flat=True)[:MOST_AT_ONCE])
    if not tasks:
        raise CrowdqcError(f"No label rests on {person}.")
    decisions.ask_again(project_id, actor, tasks, note or f"To check the work of {person}.")
    return len(tasks)
