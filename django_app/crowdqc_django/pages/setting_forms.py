"""A project's settings as forms in plain words."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import permutations
from typing import Any

from django import forms
from django.http import QueryDict

from crowdqc_django.models import Project
from crowdqc_django.pages.base import cleaned
from crowdqc_django.selectors import standing
from crowdqc_django.services import studies
from crowdqc_django.services.findings import findings
from crowdqc_plugin.formats.controls import Control, parse_controls
from crowdqc_plugin.formats.self_confidence import CONFIDENCE_TAGS
from crowdqc_plugin.forms import QuestionSettings
from crowdqc_plugin.kinds import TAGS, kind_named
from crowdqc_plugin.trust.pausing import stated_risk

LABELS = {
    "budget": "Budget in labels",
    "budget_money": "Budget in money",
    "price": "Price of a label",
    "currency": "Currency",
    "reservation_seconds": "Reservation, in seconds",
    "limit_per_person": "Limit for each person",
    "daily_limit": "Daily limit for each person",
    "policy": "Policy",
    "target_confidence": "Target confidence, %",
    "max_answers": "Most answers for a task",
    "overlap": "Fixed overlap",
    "requirement": "Requirement",
    "reliability": "Weigh Requallo's votes",
    "selective": "Be selective",
    "pause_risk": "Risk of a wrong pause, %",
    "pause_level": "Good enough, %",
    "test_exposed_gold": "Use gold that was readable",
    "exam_size": "Exam questions",
    "exam_pass": "Pass mark, %",
    "exam_attempts": "Attempts",
    "model_version": "Model version",
    "show_predictions": "Show predictions",
}
_PERCENT_RANGES = {
    "target_confidence": (50, 99.99),
    "pause_risk": (0.01, 20),
    "pause_level": (5, 99),
    "exam_pass": (5, 100),
}
_MOST_CLASSES_WITH_COSTS = 8


class Percent(forms.FloatField):
    """A share, typed as a percentage."""

    def clean(self, value: Any) -> float | None:
        number = super().clean(value)
        return None if number is None else round(float(number) / 100, 8)


def form_of(fields: dict[str, Any], values: QueryDict | None = None, **options: Any) -> forms.Form:
    form = forms.Form(values, **options)
    form.fields.update(fields)
    return form


def settings_form(
    project: Project, names: Sequence[str], values: QueryDict | None = None
) -> forms.Form:
    fields: dict[str, Any] = forms.fields_for_model(Project, list(names), labels=LABELS)
    for name, field in fields.items():
        value = getattr(project, name)
        if name in _PERCENT_RANGES:
            low, high = _PERCENT_RANGES[name]
            same = {key: getattr(field, key) for key in ("label", "help_text", "required")}
            field = fields[name] = Percent(min_value=low, max_value=high, **same)
            value = value and f"{100 * value:g}"
        field.initial = f"{value.normalize():f}" if isinstance(value, Decimal) else value
    return form_of(fields, values)


def changes_in(values: QueryDict, project: Project, names: Sequence[str]) -> dict[str, Any]:
    return cleaned(settings_form(project, names, values))


def pause_rule(project: Project) -> dict[str, Any]:
    """What the rule does at these settings, and whom it would stop on the record so far."""
    bar, saved = standing.bar_for(project), Project.objects.get(pk=project.pk)
    rule = {"risk": saved.pause_risk, "level": saved.pause_level}
    replay = findings(saved, studies.replay, **rule)
    working = set(standing.testable_people(saved).values_list("user_id", flat=True))
    caught = [row for row in replay.result or () if row["user"] in working]
    return {"bar": bar, "risk": stated_risk(bar, project.rules), "replay": replay, "caught": caught}


def question_forms(project: Project, values: QueryDict | None = None) -> dict[str, forms.Form]:
    """For each control that crowdqc could score."""
    found = {}
    for at, control in enumerate(parse_controls(project.config or "<View/>")):
        kinds = [
            k for k, tags in TAGS.items() if control.tag in tags and kind_named(k).accepts(control)
        ]
        if kinds and control.name not in project.form.parts:
            initial = vars(QuestionSettings(**project.questions.get(control.name, {})))
            fields = _question_fields(project, control, kinds)
            found[control.name] = form_of(fields, values, prefix=f"q{at}", initial=initial)
    return found


def _question_fields(project: Project, control: Control, kinds: list[str]) -> dict[str, Any]:
    def pick(label: str, unset: str, names: Sequence[str]) -> forms.Field:
        choices = [("", unset), *((name, name) for name in names)]
        return forms.TypedChoiceField(
            label=label, choices=choices, required=False, empty_value=None
        )

    kind = project.form.questions.get(control.name)
    fields: dict[str, Any] = {"scored": forms.BooleanField(label="Score it", required=False)}
    if len(kinds) > 1:
        fields["kind"] = pick("Kind of answer", f"Automatic ({kinds[0]})", kinds)
    if kind and len(kind.methods) > 1:
        fields["method"] = pick("Method", "Automatic", [m for m in kind.methods if m != "auto"])
    if kind and kind.tolerance_help:
        fields["tolerance"] = forms.FloatField(
            label="Tolerance", min_value=0, required=False, help_text=kind.tolerance_help
        )
    others = [name for name in project.form.questions if name != control.name]
    if others and control.tag in CONFIDENCE_TAGS:
        fields["confidence_for"] = pick("It says how sure people are of", "Nothing", others)
    return fields


def question_settings(project: Project, values: QueryDict) -> dict[str, dict[str, Any]]:
    """Only what differs from the defaults."""
    settings = dict(project.questions)
    for name, form in question_forms(project, values).items():
        given = cleaned(form)
        if given.get("kind") != settings.get(name, {}).get("kind"):
            given |= {"method": None, "tolerance": None}
        settings[name] = {k: v for k, v in given.items() if v is not None and v is not True}
    return {name: chosen for name, chosen in settings.items() if chosen}


def _mistakes(project: Project) -> list[tuple[str, str]]:
    choices = (
        k.form_control.options() for k in project.form.questions.values() if k.name == "choice"
    )
    few = (classes for classes in choices if len(classes) <= _MOST_CLASSES_WITH_COSTS)
    return list(dict.fromkeys((a, b) for classes in few for a, b in permutations(classes, 2)))


def cost_form(project: Project, values: QueryDict | None = None) -> forms.Form:
    fields = {
        f"cost{at}": forms.FloatField(
            label=f"{truth} labelled as {label}",
            min_value=0,
            initial=f"{project.mistake_costs.get(truth, {}).get(label, 1):g}",
        )
        for at, (truth, label) in enumerate(_mistakes(project))
    }
    return form_of(fields, values)


def mistake_costs(project: Project, values: QueryDict) -> dict[str, dict[str, float]]:
    shown = dict(zip(_mistakes(project), cleaned(cost_form(project, values)).values(), strict=True))
    classes = {c for kind in project.form.questions.values() for c in kind.form_control.options()}
    stored = {(a, b): cost for a, row in project.mistake_costs.items() for b, cost in row.items()}
    costs: dict[str, dict[str, float]] = {}
    for (truth, label), cost in (stored | shown).items():
        if cost != 1 and {truth, label} <= classes:
            costs.setdefault(truth, {})[label] = cost
    return costs
