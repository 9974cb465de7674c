"""Where linked projects tell each other of changes. No step holds two projects' locks."""

from contextlib import suppress

from crowdqc_django.models import Mode, Project
from crowdqc_django.models.creative import Link
from crowdqc_django.services.creative import exam, feeding
from crowdqc_django.services.creative.contest import Contest
from crowdqc_django.services.creative.links import links_of
from crowdqc_django.services.ledger import locked, note_change


def after_fit(project: Project, contest: Contest | None) -> None:
    """Call before the fit counts as published, so that one of the two is always pending."""
    links = links_of(project)
    if links.review:
        feeding.feed(links.review, contest)
        with locked(project.pk) as source:
            feeding.store_outputs(source, contest)
    if links.serves and not links.reviewing:
        exam.mark_papers(links.serves)
    elif links.serves and Link.objects.filter(project=project, seen__lt=project.changes).exists():
        wake_source(project)


def wake_source(project: Project) -> None:
    """If this is a review project, mark its source's results as behind."""
    links = links_of(project)
    if links.reviewing and links.partner_id:
        with suppress(Project.DoesNotExist), locked(links.partner_id) as source:
            note_change(source)


def on_hold(project: Project) -> bool:
    """Outside control a source shows everyone who wrote what, so its reviews must wait."""
    links = links_of(project)
    controlled = Project.objects.filter(pk=links.partner_id or 0, mode=Mode.CONTROL)
    return links.reviewing and not controlled.exists()
