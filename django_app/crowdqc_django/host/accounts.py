"""Label Studio's users and organisations."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, TypeAlias

from django.db.models import Q
from organizations.models import Organization, OrganizationMember
from users.models import User as HostUser

User: TypeAlias = Any
"""Label Studio's user model, which has no type information."""


def owner_id(organization_id: int | None) -> int | None:
    owners = Organization.objects.filter(pk=organization_id).values_list("created_by", flat=True)
    return next(iter(owners), None)


def owned_organizations(user: User) -> set[int]:
    return set(Organization.objects.filter(created_by=user).values_list("pk", flat=True))


def administrator_ids(organization_id: int | None) -> set[int]:
    """The owner and the superusers, who lead every project."""
    chosen = Q(is_superuser=True) | Q(pk=owner_id(organization_id))
    return set(HostUser.objects.filter(chosen).values_list("pk", flat=True))


def _members() -> Any:
    return OrganizationMember.objects.filter(deleted_at=None)


def organizations_of(user: User) -> set[int]:
    return set(_members().filter(user=user).values_list("organization_id", flat=True))


def members(organization_id: int | None) -> dict[int, str]:
    """E-mail addresses by user id."""
    rows = _members().filter(organization_id=organization_id)
    return dict(rows.values_list("user_id", "user__email"))


def emails(user_ids: Collection[int]) -> dict[int, str]:
    return dict(HostUser.objects.filter(pk__in=user_ids).values_list("pk", "email"))


def joined_at(user_ids: Collection[int | None]) -> dict[int | None, datetime]:
    return dict(HostUser.objects.filter(pk__in=user_ids).values_list("pk", "date_joined"))


def anyone_exists() -> bool:
    return bool(HostUser.objects.exists())


def ensure_user(email: str, password: str | None, superuser: bool = False) -> User:
    """A member of the first organisation, which is made if need be. An existing user is kept."""
    user = HostUser.objects.filter(email__iexact=email).first()
    if user is None:
        user = HostUser.objects.create_user(
            email=email.lower(), password=password, is_staff=superuser, is_superuser=superuser
        )
        organization = Organization.objects.first() or Organization.create_organization(
            created_by=user, title="Label Studio"
        )
        organization.add_user(user)
        user.active_organization = organization
        user.save(update_fields=["active_organization"])
    return user
