"""The Pay page."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from crowdqc_django.api.pay import Closing, PayCorrection, PayOptions
from crowdqc_django.models import Annotator, Project
from crowdqc_django.pages.base import address, back, lead_page, paged, show
from crowdqc_django.pages.entries import entered, filled
from crowdqc_django.selectors import pay
from crowdqc_django.services.pay import close_period, correct


@lead_page
def statements(request: HttpRequest, project: Project) -> HttpResponse:
    asked = entered(PayOptions, filled(request.GET))
    payroll = pay.payroll(project, **asked)
    people = project.annotators.filter(source=Annotator.Source.PERSON).order_by("email")
    return show(
        request,
        project,
        "crowdqc/records/pay.html",
        payroll=payroll,
        rows=paged(request, payroll.statements),
        one_person=asked["user"],
        periods=list(pay.periods(project)),
        people=people.values_list("user_id", "email"),
        today=timezone.now().date().isoformat(),
    )


@lead_page
@require_POST
def close(request: HttpRequest, project: Project) -> HttpResponse:
    closed = close_period(project.pk, request.user, **entered(Closing, filled(request.POST)))
    done = f"Period {closed.number} is closed. Its statements will not change."
    return back(request, done, address(project, "pay", period=closed.number))


@lead_page
@require_POST
def add_correction(request: HttpRequest, project: Project) -> HttpResponse:
    line = correct(project.pk, request.user, **entered(PayCorrection, filled(request.POST)))
    done = f"The correction is on the open statement of {line.annotator}."
    return back(request, done, address(project, "pay"))
