from crowdqc_django.models import Project
from crowdqc_plugin.assessment import Assessment


def apply(project: Project, question: str, found: Assessment) -> Assessment:
    return found
