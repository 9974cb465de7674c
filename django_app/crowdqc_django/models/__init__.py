"""crowdqc's tables.

None has a foreign key into Label Studio's, so that pay and gold history outlive what they refer
to, and Label Studio works on when crowdqc is removed.
"""

from crowdqc_django.models import creative, operations, records, workspace
from crowdqc_django.models.answers import Answer, Assignment, Purpose
from crowdqc_django.models.gold import Check, Gold
from crowdqc_django.models.history import Event
from crowdqc_django.models.jobs import Lane, Report
from crowdqc_django.models.people import Annotator
from crowdqc_django.models.project import Lead, Mode, Project
from crowdqc_django.models.tasks import Attention, Decision, Label, Task

__all__ = [
    "Annotator",
    "Answer",
    "Assignment",
    "Attention",
    "Check",
    "Decision",
    "Event",
    "Gold",
    "Label",
    "Lane",
    "Lead",
    "Mode",
    "Project",
    "Purpose",
    "Report",
    "Task",
    "creative",
    "operations",
    "records",
    "workspace",
]
