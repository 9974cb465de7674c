"""People: the list, one person, and an annotator's view of their own standing."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from crowdqc_django.host import accounts
from crowdqc_django.models import Annotator, Mode, Project
from crowdqc_django.pages.base import back, chosen, cleaned, lead_page, paged, show, signed_in
from crowdqc_django.pages.findings import drawn
from crowdqc_django.selectors import profiles, roles, today
from crowdqc_django.services import people, relabel, studies
from crowdqc_django.services.findings import findings
from crowdqc_plugin.insights.blocks import Heading, Section, chart, series
from crowdqc_plugin.insights.wording import count, percent

_WORST_FIRST = ("paused", "at_risk", "trusted", "unproven")
_DONE = {
    "pause": "{} is paused.",
    "resume": "{} can work again, with a clean slate.",
    "retrain": "{} starts again with practice and an exam.",
    "keep-pause": "{} stays paused, and can read your reply.",
}
_HISTORY = Heading(
    "trust-history",
    "people",
    "Trust over time",
    "Trust is estimated accuracy, from gold and from agreement with others. Its likely range "
    "narrows as evidence comes in.",
)


class Terms(forms.Form):
    limit = forms.IntegerField(
        label="Their own limit",
        help_text="The most labels to buy from them. Empty for the project's.",
        required=False,
        min_value=0,
        max_value=2**31 - 1,
    )
    exempt = forms.BooleanField(label="Exempt from practice and the entry exam", required=False)


@lead_page
def people_page(request: HttpRequest, project: Project) -> HttpResponse:
    known = list(project.annotators.defer("breakdown"))
    known.sort(key=lambda p: (_WORST_FIRST.index(p.status), p.trust or 1, -p.answers, p.pk))
    leads, members = roles.lead_ids(project), accounts.members(project.organization_id)
    newcomers = members.keys() - leads - {person.user_id for person in known}
    wanted = request.GET.get("q", "").strip().casefold()
    return show(
        request,
        project,
        "crowdqc/people.html",
        rows=paged(request, [person for person in known if wanted in str(person).casefold()]),
        leads=leads,
        newcomers=sorted((members[user], user) for user in newcomers),
    )


@lead_page
def person_page(request: HttpRequest, project: Project, user_id: int) -> HttpResponse:
    if request.method == "POST":
        return back(request, _act(request, project, user_id))
    person = profiles.person(project, user_id)
    found = findings(project, studies.person, user=user_id)
    resting = profiles.resting_on(person).count()
    return show(
        request,
        project,
        "crowdqc/person.html",
        person=person,
        history_html=drawn(project, [_trust_history(person)]),
        found=found,
        found_html=drawn(project, found.result),
        missed=profiles.missed_gold(project, person),
        resting=resting,
        offer=today.offer(project, min(resting, relabel.MOST_AT_ONCE)),
        form=Terms(initial=vars(person)),
    )


def _act(request: HttpRequest, project: Project, user_id: int) -> str:
    action, who = request.POST.get("do"), (project.pk, user_id, request.user)
    if action == "relabel":
        return f"{count(relabel.relabel(*who), 'task')} will get another answer."
    if action == "terms":
        return f"Saved for {people.adjust(*who, **cleaned(Terms(request.POST)))}."
    if action == "exempt":
        return f"{people.adjust(*who, exempt=True)} needs no practice or exam."
    person = chosen(people.ACTIONS, action)(*who, request.POST.get("note", ""))
    return _DONE[str(action)].format(person)


def _trust_history(person: Annotator) -> Section:
    points: list[Any] = [p for p in profiles.trust_history(person) if p.answers < person.answers]
    if person.trust is None or not points:
        return _HISTORY.empty("A line appears here once they have been rated for a while.")
    points.append(person)
    lines = [
        series("Trust", (point.trust for point in points)),
        series("At least", (point.low for point in points), "muted", dashed=True),
        series("At most", (point.high for point in points), "muted", dashed=True),
    ]
    finding = (
        f"From {percent(points[0].trust)} after {count(points[0].answers, 'answer')} "
        f"to {percent(person.trust)} now."
    )
    steps, units = (point.answers for point in points), ("Answers given", "")
    line = chart(
        "line", "Trust and its likely range", finding, units, lines, steps, ("number", "percent")
    )
    return _HISTORY.found(finding, charts=[line])


@signed_in
def standing_page(request: HttpRequest, project_id: int) -> HttpResponse:
    user: accounts.User = request.user
    followed = Project.objects.exclude(mode=Mode.OFF).filter(pk=project_id)
    project = followed.filter(organization_id__in=accounts.organizations_of(user)).first()
    if project is None:
        raise Http404
    context = {"project": project, "own": profiles.own_standing(project_id, user.pk)}
    return render(request, "crowdqc/standing.html", context)
