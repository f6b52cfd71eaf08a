"""The row that records a piece of background work."""

import logging
import math
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone

from lusweb.jobs.memory import was_killed_since
from lusweb.storage.models import Record

MOST_ATTEMPTS, MOST_OUTAGES = 3, 60
OUTAGE = (
    "The server could not store its work, as when its disk is full. Ask an admin to try this again."
)
PAUSED, PUT_OFF = "paused", "waiting for storage"  # stages that any work may be in
FRONT = 16  # how many of the first in a queue a worker chooses from
log = logging.getLogger(__name__)


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_S)


def is_put_off() -> models.Q:
    return models.Q(stage=PUT_OFF, lease_until__gt=timezone.now())


class Work(Record):
    """Work that is never lost, and never published twice."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    TASK: ClassVar[str]
    GAVE_UP: ClassVar[str]
    OUT_OF_MEMORY: ClassVar[str] = "The server ran out of memory for this, three times."

    queue = models.CharField(max_length=8)
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED)
    attempt = models.PositiveSmallIntegerField(default=1)
    outages = models.PositiveSmallIntegerField(default=0)  # attempts that the server itself failed
    # When a running attempt is given away, or one that was put off is tried. Queues keep its order.
    lease_until = models.DateTimeField(default=lease_end)
    stage = models.CharField(max_length=80, blank=True)
    failure = models.TextField(blank=True)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["state", "queue", "lease_until"], name="%(class)s_leases")]

    @property
    def urgency(self) -> float:
        """The highest is taken first. By default that is this, since somebody is waiting for it."""
        return math.inf

    def gives_way_to(self, waiting: list["Work"]) -> list["Work"]:
        """Those that this should be paused for."""
        return []

    @classmethod
    def waiting_in(cls, queue: str) -> models.QuerySet[Self]:
        queued = cls._default_manager.filter(state=cls.State.QUEUED, queue=queue)
        return queued.exclude(is_put_off()).order_by("lease_until")

    @classmethod
    def front_of(cls, queue: str) -> list[Self]:
        """The few to choose from. Of two that are as urgent, the earlier is taken."""
        return list(cls.waiting_in(queue)[:FRONT])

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
        running = {"state": cls.State.RUNNING, "stage": "", "lease_until": lease_end()}
        return work if work and work.move(since=cls.State.QUEUED, **running) else None

    def fail(self, reason: str) -> None:
        self.move(since=self.state, state=self.State.FAILED, failure=reason, stage="")

    def try_again(self, *, or_fail_with: str) -> None:
        if self.attempt - self.outages >= MOST_ATTEMPTS:
            self.fail(or_fail_with)
        else:
            self._queue_again(stage="", lease_until=lease_end())

    def hand_back(self) -> None:
        """Its worker has stopped for a reason of its own, so this costs no attempt and no wait."""
        self._queue_again(stage="", outages=self.outages + 1, lease_until=self.created_at)

    def put_off(self, reason: str = OUTAGE) -> None:
        """A full disk or an absent store is not this work's fault. It is tried again in a while."""
        if self.outages >= MOST_OUTAGES:
            self.fail(reason)
        else:
            self._queue_again(stage=PUT_OFF, outages=self.outages + 1, lease_until=lease_end())

    def _queue_again(self, **changes: Any) -> bool:
        again = {"state": self.State.QUEUED, "attempt": self.attempt + 1}
        return self.move(since=self.State.RUNNING, **again, **changes)

    @classmethod
    def requeue_lost(cls) -> None:
        running = cls._default_manager.filter(state=cls.State.RUNNING)
        for work in running.filter(lease_until__lt=timezone.now()).order_by("created_at"):
            log.warning("%s %s lost its worker on attempt %d", cls.__name__, work.pk, work.attempt)
            if work.stage == PAUSED:  # Other work had the worker when it died.
                work.hand_back()
            elif was_killed_since(work.lease_until - timedelta(seconds=settings.LEASE_S)):
                work.try_again(or_fail_with=cls.OUT_OF_MEMORY)
            else:
                work.try_again(or_fail_with=cls.GAVE_UP)
