from typing import Any

from django import template

from crowdqc_django.models import Project
from crowdqc_django.selectors import creative
from crowdqc_django.services.creative.links import links_of

register = template.Library()


@register.simple_tag
def creative_people(project: Project) -> dict[str, Any]:
    """A review project shows its reviewers, and never its source's authors."""
    links = links_of(project)
    link = links.serves if links.reviewing else links.review
    source = link and Project.objects.filter(pk=link.source_id or 0).first()
    if not (link and source):
        return {}
    return {
        "style": link.style,
        "authors": [] if links.reviewing else creative.people(source, "authors"),
        "reviewers": creative.people(source, "reviewers"),
    }
