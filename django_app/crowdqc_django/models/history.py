from typing import Any, NoReturn

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from crowdqc_django.models.people import Annotator
from crowdqc_django.models.project import Project


def _refuse(*args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("The history is append-only.")


class _AppendOnly(models.QuerySet["Event"]):
    update = delete = _refuse


class Event(models.Model):
    """Who did what, when and why. It goes only when its project is deleted."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="history")
    at = models.DateTimeField(default=timezone.now)
    actor = models.TextField(blank=True)
    """An e-mail address; empty when crowdqc acted by its rules."""
    action = models.CharField(max_length=30)
    annotator = models.ForeignKey(Annotator, models.CASCADE, null=True, related_name="history")
    task_number = models.IntegerField(null=True)
    note = models.TextField(blank=True)
    detail = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    objects = _AppendOnly.as_manager()
    delete = _refuse

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "history"

    def __str__(self) -> str:
        return f"{self.action} at {self.at:%Y-%m-%d %H:%M}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse()
        super().save(*args, **kwargs)
