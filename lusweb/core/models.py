"""Bases for the apps' models."""

import logging
import uuid
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone

from lusweb.core.queue import app

MOST_ATTEMPTS = 3
# Clinical clips have a worker to themselves. Archives, exports and training share the other.
CLINICAL_QUEUE, JOB_QUEUE = "clips", "jobs"
log = logging.getLogger(__name__)


class Record(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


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
        if self.attempt >= MOST_ATTEMPTS:
            self.fail(self.GAVE_UP)
            return
        again = {"state": self.State.QUEUED, "attempt": self.attempt + 1, "stage": ""}
        if self.move(since=self.State.RUNNING, lease_until=lease_end(), **again):
            self.send()

    @classmethod
    def sweep(cls) -> None:
        overdue = cls._default_manager.filter(lease_until__lt=timezone.now()).order_by("created_at")
        for work in overdue.filter(state=cls.State.RUNNING):
            log.warning("%s %s lost its worker on attempt %d", cls.__name__, work.pk, work.attempt)
            work.try_again()
        # A message may have been lost. Behind a busy worker most were not, so repeat them seldom.
        for queue in (CLINICAL_QUEUE, JOB_QUEUE):
            running = {"state": cls.State.RUNNING, "queue": queue}
            kinds = Work.__subclasses__()
            is_busy = any(kind._default_manager.filter(**running).exists() for kind in kinds)
            waiting = overdue.filter(state=cls.State.QUEUED, queue=queue)
            for work in waiting[: 1 if is_busy else 20]:
                if work.move(since=cls.State.QUEUED, lease_until=lease_end()):
                    work.send()
