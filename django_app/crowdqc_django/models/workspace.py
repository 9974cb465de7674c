"""Tables of the workspace pages."""

from django.db import models
from django.utils import timezone

from crowdqc_django.models.people import Annotator
from crowdqc_django.models.project import Project
from crowdqc_django.models.tasks import Task


class TrustPoint(models.Model):
    """A person's trust as it stood after some number of answers."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="trust_points")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="trust_points")
    at = models.DateTimeField(default=timezone.now)
    answers = models.IntegerField()
    trust = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)


class SpotCheck(models.Model):
    """A task drawn for the random audit."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="spot_checks")
    task = models.OneToOneField(Task, models.CASCADE, related_name="spot_check")
    right = models.BooleanField(null=True)
    """Whether a lead found its label right; null until one has looked."""


class Threshold(models.Model):
    """The score from which a yes/no question's label is `yes`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="thresholds")
    question = models.TextField()
    yes = models.TextField()
    score = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "question", name="crowdqc_threshold_once")
        ]


class Attributes(models.Model):
    """What a lead has uploaded about a person, such as their language or years of practice."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="attributes")
    annotator = models.OneToOneField(Annotator, models.CASCADE, related_name="attributes")
    values = models.JSONField()


class GoldFile(models.Model):
    """An upload, kept while a lead maps its columns."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="gold_files")
    at = models.DateTimeField(default=timezone.now)
    name = models.TextField()
    content = models.BinaryField()
