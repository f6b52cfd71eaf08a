"""Work that sends something to another system, which may be down for days."""

from datetime import timedelta
from typing import ClassVar

from django.db import models
from django.utils import timezone

from lusweb.jobs.work import PUT_OFF, Work

FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=5), timedelta(minutes=15)


class Outgoing(Work):
    """Each of its queues has a courier of its own, so that no destination holds up another.

    Its performer raises `Unreachable` to be tried again, or any other `PlainError` to fail.
    While it waits for another try, `failure` says why.
    """

    TRIED_FOR: ClassVar[timedelta] = timedelta(days=7)
    GAVE_UP = "The server failed to send this, three times. Its log says more."

    queued_at = models.DateTimeField(default=timezone.now)

    class Meta(Work.Meta):
        abstract = True

    @classmethod
    def is_any_pending(cls) -> bool:
        return cls._default_manager.filter(state__in=[cls.State.QUEUED, cls.State.RUNNING]).exists()

    def put_off(self, reason: str = "The server could not reach its own storage.") -> None:
        """Each wait is half of the time so far."""
        waited = timezone.now() - self.queued_at
        if waited > self.TRIED_FOR:
            self.fail(reason)
            return
        next_try = timezone.now() + min(max(waited / 2, FIRST_WAIT), LONGEST_WAIT)
        self._queue_again(
            stage=PUT_OFF, failure=reason, outages=self.outages + 1, lease_until=next_try
        )
