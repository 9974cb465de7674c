from django.db import models
from django.db.models import Case, F, Q, When

from crowdqc_django.models.project import Project
from crowdqc_plugin.assessment import STATUSES

_STATUS_CHOICES = [(status, status) for status in STATUSES]


class Attention(models.TextChoices):
    """Why more answers will not settle a task, so that it goes to the lead."""

    TIE = "tie", "Tied"
    CAPPED = "capped", "Still unclear after its last answer"
    SKIPPED = "skipped", "People keep skipping it"
    EXHAUSTED = "exhausted", "Everyone has had it"


class Task(models.Model):
    """One of Label Studio's tasks: its place in the work queue, and its labels in brief."""

    ASKED_PRIORITY = 1e6

    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks", db_index=False)
    number = models.IntegerField()
    """Label Studio's id for it."""
    host_id = models.IntegerField(null=True)
    """The same until the task is deleted, after which Label Studio may reuse the id."""
    host_created_at = models.DateTimeField()
    unsynced = models.BooleanField(db_default=False)
    """Its annotations still have to be read."""
    changed = models.BigIntegerField(db_default=0)
    """`Project.changes` at its last change."""

    is_gold = models.BooleanField(db_default=False)
    attempts = models.IntegerField(db_default=0)
    """People whose answer stands, blank and paused ones included."""
    skips = models.IntegerField(db_default=0)
    held = models.IntegerField(db_default=0)
    """Open reservations."""
    target = models.IntegerField(db_default=0)
    """How many attempts the last fit wants in all."""
    asked = models.IntegerField(db_default=0)
    """How many a lead wants in all."""
    priority = models.FloatField(db_default=0)
    place = models.GeneratedField(
        expression=Case(
            When(
                Q(target__gt=F("attempts") + F("held")) | Q(asked__gt=F("attempts") + F("held")),
                is_gold=False,
                then=-F("priority"),
            )
        ),
        output_field=models.FloatField(null=True),
        db_persist=True,
    )
    """Its place in the queue, lowest first; null while it wants no answer."""

    digest = models.BigIntegerField(null=True)
    """Of all that a fit last wrote for it, so that the next one writes only what differs."""
    consensus = models.TextField(db_default="")
    confidence = models.FloatField(null=True)
    """Of its least certain question, as is `status`."""
    status = models.CharField(max_length=10, choices=_STATUS_CHOICES, db_default="unlabelled")
    votes = models.IntegerField(db_default=0)
    attention = models.CharField(max_length=10, choices=Attention, blank=True, db_default="")

    class Meta:
        constraints = [models.UniqueConstraint("project", "host_id", name="crowdqc_task_once")]
        indexes = [
            models.Index(fields=["project", "place", "id"], name="crowdqc_queue"),
            models.Index(fields=["project", "changed"], name="crowdqc_task_changed"),
            models.Index(fields=["project", "attention"], name="crowdqc_task_attention"),
            models.Index(fields=["project"], condition=Q(unsynced=True), name="crowdqc_unsynced"),
        ]

    def __str__(self) -> str:
        return f"Task {self.number}"


class Label(models.Model):
    """The published result for one question of one task."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="labels", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="labels", db_index=False)
    question = models.TextField()
    value = models.JSONField(null=True)
    confidence = models.FloatField(null=True)
    votes = models.IntegerField()
    status = models.CharField(max_length=10, choices=_STATUS_CHOICES)
    details = models.JSONField(null=True)
    """The kind's extra columns, and `probabilities` by class where it has them."""

    class Meta:
        constraints = [models.UniqueConstraint("task", "question", name="crowdqc_label_once")]
        indexes = [models.Index(fields=["project", "task"], name="crowdqc_label_order")]

    def __str__(self) -> str:
        return f"{self.task}, {self.question}"


class Decision(models.Model):
    """A lead's last word on a task, which no fit overrides."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="decision")
    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    labels = models.JSONField()
    """By question. Null marks a question as ambiguous."""
