from django.db import models
from django.utils import timezone

from crowdqc_django.models.project import Project


class Lane(models.Model):
    """One of a project's two lines of background work, each run by one worker at a time."""

    class Name(models.TextChoices):
        QUICK = "quick"
        BULK = "bulk"

    project = models.ForeignKey(Project, models.CASCADE, related_name="lanes", db_index=False)
    name = models.CharField(max_length=5, choices=Name)
    free_at = models.DateTimeField(default=timezone.now)
    """When its message counts as lost, its lease runs out, or its rest ends."""
    ticket = models.UUIDField(null=True)
    """Names the one message that may run next, and then its holder."""
    running = models.BooleanField(default=False)
    finished_at = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "name", name="crowdqc_lane_once")]


class Report(models.Model):
    """Something too slow for a request, which a worker works out when it is asked for."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports", db_index=False)
    key = models.CharField(max_length=64)
    builder = models.TextField()
    arguments = models.JSONField()
    wanted = models.BooleanField(default=True, db_index=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    as_of = models.BigIntegerField(default=-1)
    """`Project.changes` when it was worked out."""
    built_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "key", name="crowdqc_report_once")]
