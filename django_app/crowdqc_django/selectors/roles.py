"""Who leads which project."""

from collections.abc import Mapping

from crowdqc_django.host import accounts
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Lead, Project


def led_among(user: User, organizations: Mapping[int, int | None]) -> set[int]:
    """Which of these projects, given with their organisations, the user leads."""
    if not user.is_authenticated or not user.is_active:
        return set()
    if user.is_superuser:
        return set(organizations)
    owned = accounts.owned_organizations(user)
    named = set(Lead.objects.filter(user_id=user.pk).values_list("project_id", flat=True))
    joined = accounts.organizations_of(user) if named else set()
    return {
        project
        for project, organization in organizations.items()
        if organization in owned or (project in named and organization in joined)
    }


def led_projects(user: User) -> set[int]:
    """Among those that crowdqc has a record of."""
    return led_among(user, dict(Project.objects.values_list("pk", "organization_id")))


def lead_ids(project: Project) -> set[int]:
    named = project.leads.values_list("user_id", flat=True)
    return accounts.administrator_ids(project.organization_id) | set(named)
