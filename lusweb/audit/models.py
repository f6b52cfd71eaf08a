from django.db import models
from django.utils import timezone


class Event(models.Model):
    """Append-only, which a trigger enforces. With no foreign keys, it outlives its subject."""

    at = models.DateTimeField(default=timezone.now)
    service_id = models.UUIDField(null=True)
    actor = models.CharField(max_length=150)  # a user name, or "system"
    action = models.CharField(max_length=40)
    subject_type = models.CharField(max_length=20)
    subject_id = models.CharField(max_length=36, db_index=True)
    detail = models.JSONField(default=dict)  # ids and codes only; never patient data

    class Meta:
        indexes = [
            models.Index(fields=["subject_id", "at"]),
            models.Index(fields=["service_id", "at"]),
            models.Index(fields=["service_id", "-id"]),
            models.Index(fields=["service_id", "action", "-id"]),
            models.Index(fields=["service_id", "actor", "-id"]),
            models.Index(fields=["service_id", "actor", "action", "-id"]),
        ]
