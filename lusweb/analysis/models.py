from django.db import models

from inference.tasks.scales import VIEWS
from lusweb.accounts.models import Service, User
from lusweb.clips.models import Run
from lusweb.exams.models import Clip
from lusweb.storage.models import Record

VIEW_CHOICES = {view: view for view in VIEWS}


class Prediction(Record):
    """One task's result for one clip. A trigger keeps it unchanged.

    A new model makes a new run, and a model that failed leaves no prediction.
    """

    run = models.ForeignKey(Run, models.CASCADE, related_name="predictions", db_index=False)
    task = models.CharField(max_length=8)
    model = models.CharField(max_length=100, db_index=True)  # its version
    summary = models.JSONField()  # as its task gives it
    # These two repeat the summary, for queries.
    label = models.PositiveSmallIntegerField(null=True)  # an index into its task's labels
    probability = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "task"], name="one_for_each_task")]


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
