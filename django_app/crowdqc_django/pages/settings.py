"""Settings, one group to a form."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from crowdqc_django.host import accounts
from crowdqc_django.models import Project
from crowdqc_django.pages import setting_forms
from crowdqc_django.pages.base import back, chosen, cleaned, lead_page, show
from crowdqc_django.pages.setting_forms import changes_in, form_of, settings_form
from crowdqc_django.selectors.lost_classes import lost_classes
from crowdqc_django.services import projects

GROUPS = {
    "budget": (
        *("budget", "budget_money", "price", "currency"),
        *("limit_per_person", "daily_limit", "reservation_seconds"),
    ),
    "finishing": ("target_confidence", "max_answers", "selective"),
    "policy": ("policy", "overlap", "requirement", "reliability"),
    "pausing": ("pause_risk", "pause_level", "test_exposed_gold"),
    "onboarding": ("exam_size", "exam_pass", "exam_attempts"),
    "model": ("model_version", "show_predictions"),
}


@lead_page
def settings_page(request: HttpRequest, project: Project) -> HttpResponse:
    if request.POST.get("group") == "map":
        names = (request.POST.get(name, "") for name in ("question", "old", "new"))
        projects.map_class(project.pk, request.user, *names)
        return back(request, "The class is mapped. Its answers and gold count again.")
    if request.method == "POST":
        projects.configure(project.pk, request.user, _changes(request, project))
        return back(request, "Saved.")
    groups = {group: settings_form(project, names) for group, names in GROUPS.items()}
    tried = settings_form(project, GROUPS["pausing"], request.GET)
    if tried.is_valid():
        # Only so that the risk beside the setting follows what is being typed. It is not saved.
        vars(project).update(tried.cleaned_data)
    return show(
        request,
        project,
        "crowdqc/settings.html",
        forms=groups,
        questions=setting_forms.question_forms(project).items(),
        costs=setting_forms.cost_form(project),
        members=sorted(accounts.members(project.organization_id).items(), key=lambda m: m[1]),
        always=accounts.administrator_ids(project.organization_id),
        named=project.lead_user_ids,
        lost=lost_classes(project),
        **setting_forms.pause_rule(project),
    )


def _changes(request: HttpRequest, project: Project) -> dict[str, Any]:
    values = request.POST
    match group := values.get("group"):
        case "mode":
            return {"mode": values.get("mode")}
        case "questions":
            return {"questions": setting_forms.question_settings(project, values)}
        case "costs":
            return {"mistake_costs": setting_forms.mistake_costs(project, values)}
        case "leads":
            members = accounts.members(project.organization_id).items()
            leads = forms.TypedMultipleChoiceField(choices=members, coerce=int, required=False)
            return cleaned(form_of({"leads": leads}, values))
    return changes_in(values, project, chosen(GROUPS, group))
