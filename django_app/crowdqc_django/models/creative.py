"""Creative work: projects that crowdqc makes to review another's outputs or screen its authors."""

from typing import Any
from uuid import uuid4

from django.db import models
from django.db.models import F, Q

from crowdqc_django.models.project import Project
from crowdqc_django.models.tasks import Task


class Style(models.TextChoices):
    GRADING = "grading"
    COMPARISON = "comparison"
    SIMILARITY = "similarity", "Similarity with preference"
    EXAM = "exam", "Entry exam"


def unlink(collector: Any, field: Any, links: Any, using: str) -> None:
    """When either project goes, have the other refitted. A signal could be switched off."""
    both = Project.objects.filter(
        Q(pk__in=links.values("project")) | Q(pk__in=links.values("source"))
    )
    both.update(changes=F("changes") + 1, wide_change=F("changes") + 1, gold_stamp=uuid4())
    (models.SET_NULL if field.null else models.CASCADE)(collector, field, links, using)


class Link(models.Model):
    """Ties a review or exam project to the one that it serves."""

    # Hidden relations, so that `reconcile.forget` leaves these rows to `unlink`.
    project = models.OneToOneField(Project, unlink, related_name="+")
    source = models.ForeignKey(Project, unlink, null=True, related_name="+")
    style = models.CharField(max_length=10, choices=Style)
    question = models.TextField(blank=True)
    """The source's question whose answers are reviewed."""
    shown = models.JSONField(default=list)
    """The fields of a source task that reviewers see."""
    test = models.JSONField(null=True)
    """An exam's `sentences` and `words`, by column."""
    seen = models.BigIntegerField(default=0)
    """The review project's `changes` when the source's last fit read it."""


class Output(models.Model):
    """One distinct answer to a source task, as the last fit rated it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="outputs")
    link = models.ForeignKey(Link, models.CASCADE, related_name="outputs")
    task = models.ForeignKey(Task, models.CASCADE, related_name="outputs")
    key = models.CharField(max_length=32)
    """A digest of the text, so that an edit makes a new output."""
    text = models.TextField()
    authors = models.JSONField()
    quality = models.FloatField(null=True)
    reviews = models.IntegerField()
    best = models.BooleanField()


class Showing(models.Model):
    """What a task of the review project shows: one output, or a pair."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="showings")
    task = models.OneToOneField(Task, models.CASCADE, related_name="showing")
    source_task = models.BigIntegerField(db_index=True)
    """The source's `Task.pk`, which is never reused."""
    left = models.CharField(max_length=32)
    right = models.CharField(max_length=32, blank=True)
    wanted = models.IntegerField()
    """How many answers in all, from people who are not paused; 0 once it is closed."""
    value = models.FloatField()


class Recusal(models.Model):
    """Keeps a review task from someone who wrote what it shows. It is never lifted."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="recusals")
    task = models.ForeignKey(Task, models.CASCADE, related_name="recusals", db_index=False)
    user_id = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint("task", "user_id", name="crowdqc_recused_once")]


class Candidate(models.Model):
    """Someone's result in an entry exam."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="candidates", db_index=False)
    user_id = models.IntegerField()
    email = models.TextField()
    known = models.FloatField()
    """The share of the real words that they said they know."""
    ability = models.FloatField()
    bluffing = models.BooleanField()
    passed = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint("project", "user_id", name="crowdqc_sat_once")]
