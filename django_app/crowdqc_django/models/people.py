from django.db import models

from crowdqc_django.models.project import Project
from crowdqc_plugin.trust.estimate import standing


class Annotator(models.Model):
    """A source of votes in one project: nearly always a person."""

    class Source(models.TextChoices):
        PERSON = "person"
        IMPORTED = "imported", "Imported annotations"
        OWNERLESS = "ownerless", "Annotations of deleted users"
        MODEL = "model", "Model predictions"

    class Pause(models.TextChoices):
        GOLD = "gold", "Missed too much gold"
        EXAM = "exam", "Did not pass the entry exam"
        MANUAL = "manual", "Paused by a lead"

    project = models.ForeignKey(Project, models.CASCADE, related_name="annotators")
    source = models.CharField(max_length=10, choices=Source, default=Source.PERSON)
    user_id = models.IntegerField(null=True, db_index=True)
    email = models.TextField(blank=True)
    knows_gold_until = models.DateTimeField(null=True)
    """When they stopped being a lead, who can read all gold."""

    answers = models.IntegerField(default=0)
    skips = models.IntegerField(default=0)
    paid = models.IntegerField(default=0)
    limit = models.PositiveIntegerField(null=True, blank=True)
    """Replaces the project's limit for each person."""
    among = models.JSONField(null=True, blank=True)
    """Label Studio's ids of the only tasks, gold included, that they may be handed."""
    last_active = models.DateTimeField(null=True)

    gold_passed = models.IntegerField(default=0)
    gold_score = models.FloatField(default=0)
    """Like `gold_passed`, with part marks on a form of several questions."""
    gold_seen = models.IntegerField(default=0)
    since_gold = models.IntegerField(default=0)
    suspicion = models.FloatField(default=0)
    judged_from = models.DateTimeField(null=True)
    """Gold answered before this, their last resume, no longer counts toward a pause."""
    exempt = models.BooleanField(default=False)
    """Needs no practice or exam."""
    onboarded = models.BooleanField(default=False)
    retraining = models.BooleanField(default=False)

    pause = models.CharField(max_length=6, choices=Pause, blank=True)
    pause_reason = models.TextField(blank=True)
    paused_at = models.DateTimeField(null=True)
    appeal = models.TextField(blank=True)
    appealed_at = models.DateTimeField(null=True)
    appeal_reply = models.TextField(null=True)
    """Set once a lead has kept the pause."""

    estimate = models.FloatField(null=True)
    """Their accuracy as the policy uses it. People are shown `trust`."""
    trust = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    rank = models.FloatField(null=True)
    at_risk = models.BooleanField(default=False)
    flags = models.JSONField(default=list)
    median_seconds = models.FloatField(null=True)
    credit = models.FloatField(default=0)
    compared = models.FloatField(default=0)
    breakdown = models.JSONField(default=dict)
    """By question: trust, and what the kind knows of this person."""

    class Meta:
        constraints = [models.UniqueConstraint("project", "user_id", name="crowdqc_person_once")]

    def __str__(self) -> str:
        return self.email or self.Source(self.source).label

    @property
    def slipping(self) -> bool:
        return self.suspicion >= 0.5

    @property
    def status(self) -> str:
        return standing(self.trust is not None, self.at_risk or self.slipping, bool(self.pause))

    @property
    def appeal_open(self) -> bool:
        return self.appealed_at is not None and self.appeal_reply is None
