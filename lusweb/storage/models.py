"""Bases for the apps' models, and the record of files to delete."""

import uuid

from django.db import models
from django.utils import timezone


class Record(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


class Disposal(models.Model):
    """A stored file or folder that no row points to. `files.py` explains."""

    store = models.CharField(max_length=12)
    name = models.CharField(max_length=200)
    due_at = models.DateTimeField(db_index=True)
    has_begun = models.BooleanField(default=False)
