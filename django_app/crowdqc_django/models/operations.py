from django.db import models


class Heartbeat(models.Model):
    """The last sign of life of a process. It belongs to the server, and so to no project."""

    class Role(models.TextChoices):
        WORKER = "worker"
        SCHEDULER = "scheduler"
        WEB = "web"

    role = models.CharField(max_length=10, choices=Role)
    name = models.TextField()
    seen_at = models.DateTimeField()
    facts = models.JSONField(default=dict)
    """What only that process can tell, such as whether it reaches the broker."""

    class Meta:
        constraints = [models.UniqueConstraint("role", "name", name="crowdqc_heartbeat_once")]
