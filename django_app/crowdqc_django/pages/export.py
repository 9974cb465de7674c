"""The Export page, and the difference between two sets of labels."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from crowdqc_django.api.exports import DiffOptions, SnapshotSerializer
from crowdqc_django.exports import differences, labels
from crowdqc_django.exports.sources import Source
from crowdqc_django.host import projects
from crowdqc_django.models import Project
from crowdqc_django.pages.base import address, back, lead_page, show
from crowdqc_django.pages.entries import entered, filled
from crowdqc_django.selectors.exporting import accuracy, status_counts
from crowdqc_django.services import freezing, reports


@lead_page
def export(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        name = entered(SnapshotSerializer, request.POST)["name"]
        made = freezing.freeze(project.pk, request.user, name)
        return back(request, f"Froze the labels of {made.task_count:,} tasks as “{name}”.")
    statuses = status_counts(project)
    settled = {name: n for name, n in statuses.items() if name in labels.SETTLED}
    others = {name: n for name, n in statuses.items() if name not in settled}
    return show(
        request,
        project,
        "crowdqc/records/export.html",
        total=sum(statuses.values()),
        groups=[
            ("Settled", sum(settled.values()), settled),
            ("Not settled", sum(others.values()), others),
        ],
        accuracy=accuracy(project),
        id_fields=projects.data_fields(project.pk),
        snapshots=project.snapshots.defer("config", "questions"),
    )


@lead_page
@require_POST
def discard(request: HttpRequest, project: Project, snapshot_id: int) -> HttpResponse:
    freezing.discard(project.pk, request.user, snapshot_id)
    return back(request, "The snapshot was deleted.", address(project, "export"))


@lead_page
def diff(request: HttpRequest, project: Project, snapshot_id: int) -> HttpResponse:
    against = entered(DiffOptions, filled(request.GET))["against"]
    old, new = Source.of(project, snapshot_id), Source.of(project, against)
    arguments = {"snapshot": snapshot_id, "against": against}
    return show(
        request,
        project,
        "crowdqc/records/diff.html",
        old=old.snapshot,
        new=new.snapshot,
        others=project.snapshots.exclude(pk=snapshot_id).only("name", "project"),
        report=reports.request(project.pk, differences.summarise, **arguments),
    )
