from django.db import models
from django.utils import timezone

from crowdqc_django.models.answers import Answer, Purpose
from crowdqc_django.models.people import Annotator
from crowdqc_django.models.project import Project
from crowdqc_django.models.tasks import Task


class Gold(models.Model):
    class State(models.TextChoices):
        ACTIVE = "active"
        QUARANTINED = "quarantined", "Quarantined: good people keep missing it"
        SUSPENDED = "suspended", "Suspended: it no longer fits the labelling config"
        RETIRED = "retired"

    project = models.ForeignKey(Project, models.CASCADE, related_name="gold")
    task = models.OneToOneField(Task, models.CASCADE, related_name="gold")
    results = models.JSONField()
    """Each accepted answer as a Label Studio result. The first is the main one."""
    accepted = models.JSONField()
    """The same as labels, by question."""
    explanation = models.TextField(blank=True)
    practice = models.BooleanField(default=False)
    """Shown with its answer to newcomers, and so never used as a test."""
    state = models.CharField(max_length=11, choices=State, default=State.ACTIVE)
    problem = models.TextField(blank=True)
    """Why it is suspended."""
    confirmed = models.BooleanField(default=False)
    """A lead has looked at it since its quarantine, so it is not quarantined again."""
    readable_until = models.DateTimeField(null=True)
    """Members who joined before this could read its answer in Label Studio."""
    known_at = models.DateTimeField(default=timezone.now)
    passed = models.IntegerField(default=0)
    seen = models.IntegerField(default=0)
    """Among people who are not paused, as is `passed`."""

    class Meta:
        verbose_name_plural = "gold"

    def __str__(self) -> str:
        return f"Gold on task {self.task.number}"


class Check(models.Model):
    """How a person's first answer to a gold task fared. It outlives the annotation."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="checks")
    gold = models.ForeignKey(Gold, models.CASCADE, related_name="checks", db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="checks")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="checks")
    purpose = models.CharField(max_length=8, choices=Purpose)
    at = models.DateTimeField()
    skipped = models.BooleanField()
    passed = models.BooleanField()
    score = models.FloatField()
    """The share of its questions that were right."""
    given = models.JSONField()
    """Their labels, by question."""
    marks = models.JSONField()
    """Whether each gold question was right."""

    class Meta:
        constraints = [models.UniqueConstraint("gold", "annotator", name="crowdqc_checked_once")]
