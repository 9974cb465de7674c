import json
from dataclasses import fields
from decimal import Decimal
from functools import lru_cache
from typing import Any
from uuid import uuid4

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from crowdqc_django import conf
from crowdqc_plugin.forms import Form, QuestionSettings
from crowdqc_plugin.rules import POLICIES, Rules

MONEY: dict[str, Any] = {
    "max_digits": 14,
    "decimal_places": 4,
    "validators": [MinValueValidator(Decimal(0))],
}
_OPTIONAL: dict[str, Any] = {"null": True, "blank": True}


class Mode(models.TextChoices):
    OFF = "off"
    OBSERVE = "observe"
    CONTROL = "control"


class Settings(models.Model):
    """What a lead may change, through `services.projects.configure`."""

    mode = models.CharField(max_length=8, choices=Mode, default=Mode.OFF)

    budget = models.PositiveIntegerField(
        **_OPTIONAL, help_text="The most labels to buy, gold included. Empty for no cap."
    )
    budget_money = models.DecimalField(
        **MONEY, **_OPTIONAL, help_text="The most money to spend. Empty for no cap."
    )
    price = models.DecimalField(**MONEY, default=Decimal(0), help_text="The pay for one label.")
    currency = models.CharField(max_length=8, blank=True, help_text="Shown beside amounts.")
    reservation_seconds = models.PositiveIntegerField(
        default=1800,
        validators=[MinValueValidator(1), MaxValueValidator(7 * 86400)],
        help_text="How long a task is held for someone who shows no activity.",
    )
    limit_per_person = models.PositiveIntegerField(
        **_OPTIONAL, help_text="The most labels to buy from one person."
    )
    daily_limit = models.PositiveIntegerField(
        **_OPTIONAL, help_text="The most labels to buy from one person in 24 hours."
    )

    policy = models.CharField(
        max_length=20,
        choices=[(name, name) for name in POLICIES],
        default=Rules.policy,
        help_text="How to choose the tasks that get another answer.",
    )
    target_confidence = models.FloatField(
        default=Rules.target_confidence, help_text="A task is finished once its label is this sure."
    )
    max_answers = models.PositiveIntegerField(
        default=Rules.max_answers, help_text="A task that reaches this many answers goes to you."
    )
    overlap = models.PositiveIntegerField(
        default=Rules.overlap, help_text="Answers a task under fixed, and the fewest under dynamic."
    )
    requirement = models.FloatField(**_OPTIONAL, help_text="Requallo's ratio, test level or count.")
    reliability = models.BooleanField(
        default=Rules.reliability, help_text="Let Requallo weigh votes by accuracy."
    )
    selective = models.BooleanField(
        default=Rules.selective, help_text="Give work to the most accurate people first."
    )
    mistake_costs = models.JSONField(
        default=dict, blank=True, help_text="{truth: {label: cost}}; other mistakes cost 1."
    )

    pause_risk = models.FloatField(
        default=Rules.pause_risk,
        help_text="The chance of pausing a good annotator within 100 gold questions.",
    )
    pause_level = models.FloatField(
        **_OPTIONAL, help_text="The accuracy that counts as good. Empty follows this crowd."
    )
    test_exposed_gold = models.BooleanField(
        default=False, help_text="Also test people on gold whose answer they could have read."
    )
    exam_size = models.PositiveIntegerField(
        default=0,
        validators=[MaxValueValidator(100)],
        help_text="Gold questions in the entry exam; 0 for no exam.",
    )
    exam_pass = models.FloatField(
        default=0.7,
        validators=[MinValueValidator(0.05), MaxValueValidator(1)],
        help_text="The share of the exam that must be right.",
    )
    exam_attempts = models.PositiveIntegerField(
        default=2, validators=[MinValueValidator(1)], help_text="How often the exam may be taken."
    )

    questions = models.JSONField(
        default=dict,
        blank=True,
        help_text="For each question: kind, method, tolerance, scored, confidence_for.",
    )
    model_version = models.CharField(
        max_length=200, blank=True, help_text="Count this model's predictions as one annotator."
    )
    show_predictions = models.BooleanField(
        default=False, help_text="Pre-fill tasks with predictions, as Label Studio would."
    )

    class Meta:
        abstract = True


SETTINGS = tuple(field.name for field in Settings._meta.fields)


class Project(Settings):
    """crowdqc's side of a Label Studio project, with the same id.

    Every change of state locks this row first: see `services.ledger.locked`.
    """

    id = models.IntegerField(primary_key=True)
    organization_id = models.IntegerField(null=True)
    title = models.TextField(blank=True)
    config = models.TextField(blank=True)
    renames = models.JSONField(default=list, blank=True)
    """[question, old, new] for each class that a lead has mapped, oldest first."""
    controlled_since = models.DateTimeField(**_OPTIONAL)
    secret = models.UUIDField(default=uuid4)
    """Seeds the gold draw, so that it can be neither predicted nor re-rolled."""
    gold_stamp = models.UUIDField(default=uuid4)
    """Changes with the gold or the form, and so keys what each process caches about them."""

    spent = models.IntegerField(default=0)
    reserved = models.IntegerField(default=0)
    spent_money = models.DecimalField(**MONEY, default=Decimal(0))
    reserved_money = models.DecimalField(**MONEY, default=Decimal(0))

    task_count = models.IntegerField(default=0)
    """Gold aside."""
    unanswered = models.IntegerField(default=0)
    people = models.IntegerField(default=0)
    size = models.BigIntegerField(default=0)
    """Tasks and annotations together."""

    # `changes` counts every change. Each of the others holds the count at some moment.
    changes = models.BigIntegerField(default=0)
    wide_change = models.BigIntegerField(default=0)
    """The last change that can move any label, such as a pause."""
    check_wanted = models.BigIntegerField(default=0)
    """The last hint that Label Studio's tables changed in an unknown way."""
    checked = models.BigIntegerField(default=0)
    publishing = models.BigIntegerField(default=0)
    """The newest full fit that has begun to write. Older ones stop."""
    published = models.BigIntegerField(default=0)
    settled = models.BigIntegerField(default=0)
    """The last full fit that finished."""

    behind_since = models.DateTimeField(**_OPTIONAL)
    published_at = models.DateTimeField(**_OPTIONAL)
    sweep_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="crowdqc_within_budget",
                condition=Q(budget__isnull=True) | Q(budget__gte=F("spent") + F("reserved")),
            )
        ]

    def __str__(self) -> str:
        return self.title or f"Project {self.pk}"

    @property
    def rules(self) -> Rules:
        return Rules(**{f.name: getattr(self, f.name) for f in fields(Rules) if f.name in SETTINGS})

    @property
    def form(self) -> Form:
        return _form(self.config, json.dumps(self.questions, sort_keys=True))

    @property
    def pending(self) -> int:
        """How many changes the results do not reflect yet."""
        if self.mode == Mode.OFF:
            return 0
        return max(self.changes - self.published, int(self.wide_change > self.settled))

    @property
    def lead_user_ids(self) -> list[int]:
        """Those who were named. The owner and the superusers lead as well."""
        return sorted(self.leads.values_list("user_id", flat=True))

    @property
    def large(self) -> bool:
        return self.size > conf.large_project()

    @property
    def labels_left(self) -> int | None:
        """How many more labels both caps allow; None without a cap."""
        caps = []
        if self.budget is not None:
            caps.append(self.budget - self.spent - self.reserved)
        if self.budget_money is not None and self.price:
            money = self.budget_money - self.spent_money - self.reserved_money
            caps.append(int(money // self.price))
        return min(caps, default=None)


@lru_cache(maxsize=256)
def _form(config: str, questions: str) -> Form:
    settings = {name: QuestionSettings(**values) for name, values in json.loads(questions).items()}
    return Form.parse(config or "<View/>", settings)


class Lead(models.Model):
    """Someone whom a lead has named for one project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="leads")
    user_id = models.IntegerField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "user_id", name="crowdqc_lead_once")]
