from typing import Any

from django.db import models
from django.db.models import Q

from crowdqc_django.models.people import Annotator
from crowdqc_django.models.project import MONEY, Project
from crowdqc_django.models.tasks import Task


class Purpose(models.TextChoices):
    WORK = "work"
    TEST = "test", "Hidden gold"
    PRACTICE = "practice"
    EXAM = "exam"
    HISTORY = "history", "Answered outside the test"


class Answer(models.Model):
    """The log: one row for each annotation, as its author last left it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="answers")
    task = models.ForeignKey(Task, models.CASCADE, related_name="answers", db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="log")
    annotation_id = models.IntegerField(null=True, db_index=True)
    """Null once deleted, and negative for a prediction."""
    created_at = models.DateTimeField()
    answered_at = models.DateTimeField()
    """When its author last changed it."""
    host_updated_at = models.DateTimeField()
    seconds = models.FloatField(null=True)
    skipped = models.BooleanField()
    result = models.JSONField(null=True)
    first_result = models.JSONField(null=True)
    """Kept once its author has edited it."""

    stands = models.BooleanField()
    """Whether this is the answer that counts for its author on this task."""
    labels = models.JSONField(null=True)
    """The votes in it, by question."""
    confidence = models.JSONField(null=True)
    problems = models.JSONField(null=True)
    """By question, why its answer was set aside."""

    class Meta:
        indexes = [
            models.Index(fields=["task", "annotator"], name="crowdqc_answer_by_task"),
            models.Index(
                fields=["project"], condition=Q(problems__isnull=False), name="crowdqc_malformed"
            ),
        ]

    @property
    def original(self) -> Any:
        return self.result if self.first_result is None else self.first_result


class Assignment(models.Model):
    """A task that the stream handed to a person. These rows are the budget's ledger."""

    class State(models.TextChoices):
        RESERVED = "reserved"
        PAID = "paid"
        REFUNDED = "refunded"

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments", db_index=False)
    annotator = models.ForeignKey(
        Annotator, models.CASCADE, related_name="assignments", db_index=False
    )
    purpose = models.CharField(max_length=8, choices=Purpose)
    state = models.CharField(max_length=8, choices=State)
    price = models.DecimalField(**MONEY)
    expires_at = models.DateTimeField()
    paid_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint("task", "annotator", name="crowdqc_handed_once")]
        indexes = [
            models.Index(fields=["project", "state", "expires_at"], name="crowdqc_reservations"),
            models.Index(fields=["annotator", "paid_at"], name="crowdqc_pay"),
        ]
