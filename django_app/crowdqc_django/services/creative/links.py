"""Which projects are linked, cached in each process so that ordinary projects pay nothing."""

from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from crowdqc_django.models import Project
from crowdqc_django.models.creative import Link, Style


class Links(NamedTuple):
    review: Link | None
    """To the project that reviews this one's outputs."""
    exam: Link | None
    serves: Link | None
    """This project's own, if it is a review or an exam."""

    @property
    def reviewing(self) -> bool:
        return self.serves is not None and self.serves.style != Style.EXAM

    @property
    def partner_id(self) -> int | None:
        """The other half of a source and its review project."""
        if self.serves and self.reviewing:
            return self.serves.source_id
        return self.review.project_id if self.review else None


def links_of(project: Project) -> Links:
    """Whoever adds or ends a link must change both projects' `gold_stamp`."""
    return _links(project.pk, project.gold_stamp)


@lru_cache(maxsize=1024)
def _links(project_id: int, stamp: UUID) -> Links:
    rows = Link.objects.filter(Q(project=project_id) | Q(source=project_id)).defer("test")
    made = {link.style == Style.EXAM: link for link in rows if link.source_id == project_id}
    own = next((link for link in rows if link.project_id == project_id), None)
    return Links(made.get(False), made.get(True), own)


def pending(project: Project) -> int:
    """The changes that results do not reflect yet, here and in a partner project."""
    if (partner_id := links_of(project).partner_id) is None:
        return project.pending
    # In one query, or work that passes from one to the other could be missed in both.
    return sum(each.pending for each in Project.objects.filter(pk__in=(project.pk, partner_id)))
