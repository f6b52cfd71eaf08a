"""Bases for the apps' models, and the record of files to delete."""

import logging
import uuid
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone

from lusweb.core.queue import app, backlog

MOST_ATTEMPTS, MOST_OUTAGES = 3, 60
OUTAGE = (
    "The server could not store its work, as when its disk is full. Ask an admin to try this again."
)
# Clinical clips have a worker to themselves. Archives, exports and training share the other.
QUEUES = CLINICAL_QUEUE, JOB_QUEUE = "clips", "jobs"
log = logging.getLogger(__name__)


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


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_S)


class Work(Record):
    """Work that is never lost, and never published twice."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    TASK: ClassVar[str]
    GAVE_UP: ClassVar[str]

    queue = models.CharField(max_length=8)
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED)
    attempt = models.PositiveSmallIntegerField(default=1)
    outages = models.PositiveSmallIntegerField(default=0)  # attempts that the server itself failed
    # When a running attempt is given away, or a queued one's message is sent again.
    lease_until = models.DateTimeField(default=lease_end)
    stage = models.CharField(max_length=80, blank=True)
    failure = models.TextField(blank=True)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["state", "queue", "lease_until"], name="%(class)s_leases")]

    def send(self) -> None:
        arguments = str(self.pk), self.attempt
        transaction.on_commit(
            lambda: app.send_task(self.TASK, arguments, queue=self.queue), robust=True
        )

    def move(self, *, since: str, **changes: Any) -> bool:
        """Change the row only if it is still in that state and on this attempt.

        A slow worker may finish after its lease was given away.
        """
        mine = type(self)._default_manager.filter(pk=self.pk, attempt=self.attempt, state=since)
        with transaction.atomic():
            if changes.keys() != {"lease_until"}:
                self.announce()  # First, so that locks are always taken from the top down.
            if not mine.update(**changes):
                transaction.set_rollback(True)
                return False
        for name, value in changes.items():
            setattr(self, name, value)
        return True

    def announce(self) -> None:
        """Tell open pages that the state or stage is changing."""

    @classmethod
    def claim(cls, pk: str, attempt: int) -> Self | None:
        work = cls._default_manager.filter(pk=pk, attempt=attempt, state=cls.State.QUEUED).first()
        running = {"state": cls.State.RUNNING, "lease_until": lease_end()}
        return work if work and work.move(since=cls.State.QUEUED, **running) else None

    def fail(self, reason: str) -> None:
        self.move(since=self.state, state=self.State.FAILED, failure=reason, stage="")

    def try_again(self) -> None:
        if self.attempt - self.outages >= MOST_ATTEMPTS:
            self.fail(self.GAVE_UP)
            return
        again = {"state": self.State.QUEUED, "attempt": self.attempt + 1, "stage": ""}
        if self.move(since=self.State.RUNNING, lease_until=lease_end(), **again):
            self.send()

    def put_off(self) -> None:
        """A full disk or an absent store is not this work's fault. The sweeper sends it later."""
        if self.outages >= MOST_OUTAGES:
            self.fail(OUTAGE)
            return
        counts = {"attempt": self.attempt + 1, "outages": self.outages + 1}
        later = {"state": self.State.QUEUED, "stage": "", "lease_until": lease_end()}
        self.move(since=self.State.RUNNING, **counts, **later)

    @classmethod
    def sweep(cls) -> None:
        overdue = cls._default_manager.filter(lease_until__lt=timezone.now()).order_by("created_at")
        for work in overdue.filter(state=cls.State.RUNNING, queue__in=QUEUES):
            log.warning("%s %s lost its worker on attempt %d", cls.__name__, work.pk, work.attempt)
            work.try_again()
        # A message may have been lost. While the broker has others, most were not.
        for queue in QUEUES:
            waiting = overdue.filter(state=cls.State.QUEUED, queue=queue)
            for work in waiting[: 1 if backlog(queue) else 50] if waiting.exists() else ():
                if work.move(since=cls.State.QUEUED, lease_until=lease_end()):
                    work.send()
