"""The similarity map of one task's outputs, which a worker builds when a lead asks for it."""

from typing import Any

from crowdqc_django.models import Project, Report
from crowdqc_django.models.creative import Showing, Style
from crowdqc_django.services import reports
from crowdqc_django.services.creative import layouts
from crowdqc_django.services.creative.entries import Review, counting, read_entries, read_reviews
from crowdqc_django.services.creative.links import links_of
from crowdqc_django.services.snapshot import take_snapshot
from crowdqc_plugin.creative.similarity import similarity_map
from crowdqc_plugin.errors import CrowdqcError


def request_map(project: Project, number: int) -> Report:
    """Its result has the columns of `similarity_map` with each output's `text`, and `warnings`."""
    link = links_of(project).review
    if link is None or link.style != Style.SIMILARITY:
        raise CrowdqcError("Only a review of the similarity style makes maps.")
    task = project.tasks.filter(host_id=number).values_list("pk", flat=True).first()
    if task is None:
        raise CrowdqcError(f"Task {number} is not in this project.")
    return reports.request(project.pk, build_map, task=task)


def build_map(project: Project, task: int) -> dict[str, Any]:
    if (link := links_of(project).review) is None:
        raise CrowdqcError("The review project has been deleted.")
    entries = read_entries(take_snapshot(project, [task]), link.question)
    showings = Showing.objects.filter(project=link.project_id, source_task=task)
    reviews = read_reviews(link, list(showings.values_list("task", flat=True)))
    votes = [_vote(review) for review in counting(reviews, entries) if review.labels]
    if not any(vote["similar"] and vote["label"] for vote in votes):
        raise CrowdqcError("None of this task's outputs have been compared yet.")
    found = similarity_map({name: [vote[name] for vote in votes] for name in votes[0]})
    texts = [entries[task][key].text for key in found.columns["output"]]
    return {"columns": {**found.columns, "text": texts}, "warnings": found.warnings}


def _vote(review: Review) -> dict[str, Any]:
    _, left, right = review.shown
    similar, better = (str(review.labels.get(name)) for name in (layouts.SIMILAR, layouts.BETTER))
    return {
        "worker": review.reviewer,
        "left": left,
        "right": right,
        "similar": {layouts.ALIKE: "yes", layouts.DIFFERENT: "no"}.get(similar),
        "label": {layouts.LEFT: left, layouts.RIGHT: right}.get(better),
    }
