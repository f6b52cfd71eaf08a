from django.db import models

from inference.tasks.scales import VIEWS
from lusweb.accounts.models import Service, User
from lusweb.clips.models import Run
from lusweb.exams.models import Clip
from lusweb.storage.models import Record

VIEW_CHOICES = {view: view for view in VIEWS}


class Prediction(Record):
    """What the models said. A trigger keeps it unchanged; a new model makes a new run."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="prediction")
    # A model that failed has no version here, and no probability.
    view_model = models.CharField(max_length=100, blank=True)
    view = models.CharField(max_length=12, choices=VIEW_CHOICES, blank=True)
    pleural_probability = models.FloatField(null=True)
    partition = models.CharField(max_length=12, blank=True)
    b_line_model = models.CharField(max_length=100, blank=True)
    scale = models.CharField(max_length=80, blank=True)
    grade = models.PositiveSmallIntegerField(null=True)
    b_line_probability = models.FloatField(null=True)
    abstained = models.CharField(max_length=20, blank=True)
    detail = models.JSONField(default=dict)  # thresholds, deciding frames and advice

    class Meta:
        indexes = [models.Index(fields=["view_model", "b_line_model"], name="by_models")]


class Unblinding(models.Model):
    """This reader has answered this clip of a blind exam, and may now see its prediction."""

    clip = models.ForeignKey(Clip, models.CASCADE)
    reader = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clip", "reader"], name="unblinded_once")]


class Blinding(models.Model):
    """This reader owes a blind answer on this clip, whatever its exam is."""

    clip = models.ForeignKey(Clip, models.CASCADE)
    reader = models.ForeignKey(User, models.CASCADE, related_name="+")
    reason = models.UUIDField(db_index=True)  # the id of whatever asked for it


class RegisteredModel(Record):
    """A bundle that a service has trained or uploaded."""

    service = models.ForeignKey(Service, models.CASCADE)
    task = models.CharField(max_length=8)
    version = models.CharField(max_length=100)
    card = models.JSONField()
    checksums = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["service", "version"], name="one_version")]

    @property
    def folder(self) -> str:
        return f"models/{self.pk}"


class Activation(Record):
    """A stack: the latest that has not been rolled back is in service."""

    service = models.ForeignKey(Service, models.CASCADE)
    task = models.CharField(max_length=8)
    model = models.ForeignKey(RegisteredModel, models.PROTECT)
    rolled_back = models.BooleanField(default=False)
