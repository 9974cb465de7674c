"""Ways past the gate that only a lead can judge."""

from crowdqc_django.host import data
from crowdqc_django.models import Mode, Project


def outlet_warnings(project: Project) -> list[str]:
    if project.mode != Mode.CONTROL or not data.has_outlets(project.pk, project.organization_id):
        return []
    return [
        "A webhook or an export storage receives this project's answers. Outside control any"
        " member can add one, so check in the project's settings that each is yours."
    ]
