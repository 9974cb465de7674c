"""The Alerts page."""

from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from crowdqc_django.api.alerts import AlertSettingsSerializer, quality_link
from crowdqc_django.models import Project
from crowdqc_django.models.records import Topic
from crowdqc_django.pages.base import back, lead_page, paged, show
from crowdqc_django.pages.entries import entered
from crowdqc_django.selectors.alerts import TEST_ASKED, possible_recipients, settings_of
from crowdqc_django.services import alerts
from crowdqc_django.services.alert_channels import mail_is_set_up

_WATCH_A_TEST_FOR = timedelta(minutes=1)


@lead_page
def page(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        return _save(request, project)
    recently = timezone.now() - _WATCH_A_TEST_FOR
    return show(
        request,
        project,
        "crowdqc/records/alerts.html",
        chosen=settings_of(project),
        leads=possible_recipients(project),
        topics=Topic.choices,
        mail_is_set_up=mail_is_set_up(),
        rows=paged(request, project.alerts.all()),
        testing=project.history.filter(action=TEST_ASKED, at__gt=recently).exists(),
    )


def _save(request: HttpRequest, project: Project) -> HttpResponse:
    given = {name: request.POST.getlist(name) for name in ("recipients", "topics")}
    changes = entered(AlertSettingsSerializer, request.POST.dict() | given)
    saved = alerts.configure(project.pk, request.user, quality_link(request, project.pk), **changes)
    if "test" in request.POST:
        alerts.ask_for_test(project.pk, request.user)
        return back(request, "Saved. The test will show below once it has been sent.")
    return back(request, "Alerts are on." if saved.on else "Alerts are off.")
