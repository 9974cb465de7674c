"""What a lead keeps for the record: frozen exports, pay statements and alerts."""

from django.db import models
from django.utils import timezone

from crowdqc_django.models.answers import Purpose
from crowdqc_django.models.people import Annotator
from crowdqc_django.models.project import MONEY, Project


class FrozenExport(models.Model):
    """A snapshot: the labels as they stood, with all that it takes to write them out again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.TextField()
    config = models.TextField()
    questions = models.JSONField()
    task_count = models.IntegerField(default=0)
    pending = models.IntegerField()
    """How many changes the labels did not reflect yet."""
    accuracy = models.JSONField(null=True)
    """What the audit had measured."""

    class Meta:
        ordering = ["-id"]


class FrozenTask(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    snapshot = models.ForeignKey(FrozenExport, models.CASCADE, related_name="tasks", db_index=False)
    number = models.IntegerField()
    data = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["snapshot", "number"], name="crowdqc_frozen_task")]


class FrozenLabel(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    snapshot = models.ForeignKey(
        FrozenExport, models.CASCADE, related_name="labels", db_index=False
    )
    number = models.IntegerField()
    question = models.TextField()
    value = models.JSONField(null=True)
    confidence = models.FloatField(null=True)
    votes = models.IntegerField()
    status = models.CharField(max_length=10)
    details = models.JSONField(null=True)

    class Meta:
        indexes = [models.Index(fields=["snapshot", "number"], name="crowdqc_frozen_label")]


class PayPeriod(models.Model):
    """A closed period. The open one has no row: it is whatever no closed period has paid."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pay_periods")
    number = models.IntegerField()
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField()
    closed_at = models.DateTimeField(default=timezone.now)
    closed_by = models.TextField()
    currency = models.CharField(max_length=8, blank=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint("project", "number", name="crowdqc_period_once")]


class PayLine(models.Model):
    CORRECTION = "correction"

    project = models.ForeignKey(Project, models.CASCADE, related_name="pay_lines")
    period = models.ForeignKey(PayPeriod, models.CASCADE, null=True, related_name="lines")
    """Null for a correction that waits in the open period."""
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="pay_lines")
    item = models.CharField(max_length=10, choices=[*Purpose.choices, (CORRECTION, "Correction")])
    labels = models.IntegerField(default=0)
    price = models.DecimalField(**MONEY, null=True)
    amount = models.DecimalField(max_digits=18, decimal_places=4)
    corrects = models.IntegerField(null=True)
    """The number of the closed period that a correction is about."""
    note = models.TextField(blank=True)


class Topic(models.TextChoices):
    PAUSE = "pause", "Someone is paused"
    APPEAL = "appeal", "Someone appeals against a pause"
    QUARANTINE = "quarantine", "Gold is quarantined"
    BUDGET = "budget", "The budget is spent"
    GOLD_LOW = "gold_low", "Gold is running out"


class AlertSettings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="alert_settings")
    recipients = models.JSONField(default=list)
    """The user ids of the leads who get e-mail."""
    webhook_url = models.TextField(blank=True)
    topics = models.JSONField(default=list)
    link = models.TextField(blank=True)
    """The address of the Quality page, which a worker has no request to learn from."""
    last_event = models.BigIntegerField(default=0)
    """The history has been read up to here."""
    announced = models.JSONField(default=list)
    """The lasting conditions that have been reported and still hold."""

    @property
    def on(self) -> bool:
        return bool(self.recipients or self.webhook_url)


class Alert(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="alerts")
    at = models.DateTimeField(default=timezone.now)
    topic = models.CharField(max_length=10)
    text = models.TextField()
    outcome = models.JSONField(default=dict)
    """By channel: "sent", or why it was not."""

    class Meta:
        ordering = ["-id"]
