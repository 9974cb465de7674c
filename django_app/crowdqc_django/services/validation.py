"""Checks on a project's settings that no single field can make."""

from collections.abc import Collection
from dataclasses import fields
from math import isfinite
from typing import Any, get_type_hints

from crowdqc_django.models import Project
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.forms import QuestionSettings


def validate_settings(project: Project, changed: Collection[str]) -> None:
    _validate_budget(project)
    if "questions" in changed:
        _validate_questions(project)
    if "mistake_costs" in changed:
        _validate_costs(project)
    project.rules  # noqa: B018  Rules checks its own ranges.


def _validate_budget(project: Project) -> None:
    used = project.spent + project.reserved
    if project.budget is not None and project.budget < used:
        raise CrowdqcError(
            f"budget: {project.budget} is below the {used} labels already spent or reserved."
        )
    if project.budget_money is None:
        return
    if not project.price:
        raise CrowdqcError("budget_money: a budget in money needs a price for each label.")
    if project.budget_money < (money := project.spent_money + project.reserved_money):
        raise CrowdqcError(
            f"budget_money: {project.budget_money} is below the {money} already spent or reserved."
        )


def _validate_questions(project: Project) -> None:
    types = get_type_hints(QuestionSettings)
    for name, values in _table("questions", project.questions).items():
        for key, value in values.items():
            if key not in types:
                known = ", ".join(field.name for field in fields(QuestionSettings))
                raise CrowdqcError(f"questions: {name} has no setting {key!r}. Use {known}.")
            if not (
                _is_amount(value)
                if key == "tolerance" and value is not None
                else isinstance(value, types[key])
            ):
                raise CrowdqcError(f"questions: {value!r} is not a valid {key} for {name}.")
    controls = {*project.form.questions, *project.form.unscored}
    for name, values in project.questions.items():
        for wanted in (name, values.get("confidence_for") or name):
            if wanted not in controls:
                raise CrowdqcError(f"questions: the config has no question named {wanted!r}.")


def _validate_costs(project: Project) -> None:
    classes = {c for kind in project.form.questions.values() for c in kind.form_control.options()}
    for truth, costs in _table("mistake_costs", project.mistake_costs).items():
        if unknown := sorted({truth, *costs} - classes):
            raise CrowdqcError(f"mistake_costs: {unknown[0]!r} is not a class in the config.")
        if not all(map(_is_amount, costs.values())):
            raise CrowdqcError(f"mistake_costs: the costs for {truth!r} must be numbers from 0.")


def _table(setting: str, value: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(value, dict) or not all(isinstance(row, dict) for row in value.values()):
        raise CrowdqcError(f"{setting}: it must be an object whose values are objects.")
    return value


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and isfinite(value) and value >= 0
