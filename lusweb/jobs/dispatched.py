"""Work for the Celery workers, one of which is woken whenever a row is queued."""

from typing import Any

from django.db import transaction

from lusweb.jobs.queue import QUEUES, backlog, wake_a_worker
from lusweb.jobs.work import PUT_OFF, Work


class Dispatched(Work):
    class Meta(Work.Meta):
        abstract = True

    def send(self) -> None:
        transaction.on_commit(lambda: wake_a_worker(self.queue), robust=True)

    def _queue_again(self, **changes: Any) -> bool:
        is_queued = super()._queue_again(**changes)
        if is_queued and self.stage != PUT_OFF:  # For that, the sweeper wakes one when it is due.
            self.send()
        return is_queued

    @classmethod
    def sweep(cls) -> None:
        cls.requeue_lost()
        for queue in QUEUES:  # A message may have been lost.
            if cls.waiting_in(queue).exists() and not backlog(queue):
                wake_a_worker(queue)
