"""What a worker does around a piece of work: claim it, keep its lease, and account for failure."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from django.conf import settings
from django.db import Error, connection

from inference.errors import PlainError
from lusweb.core.errors import is_outage
from lusweb.core.models import Work, lease_end
from lusweb.core.queue import app

W = TypeVar("W", bound=Work)
Progress = Callable[[str], None]
RENEW_S = min(settings.LEASE_S / 4, 3)  # Also how soon a cancelled job finds out.
log = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The work was given to another attempt, or cancelled."""


def leased_task(
    model: type[W], time_limit_s: int
) -> Callable[[Callable[[W, Progress], None]], Any]:
    def register(perform: Callable[[W, Progress], None]) -> Any:
        # The lease is renewed from a thread, so it is the time limit that ends work that hangs.
        @app.task(name=model.TASK, time_limit=time_limit_s, typing=False)
        def task(pk: str, attempt: int) -> None:
            if (work := model.claim(pk, attempt)) is None:
                return
            try:
                with _renewing(work) as progress:
                    perform(work, progress)
            except LeaseLost:
                pass
            except PlainError as error:
                work.fail(str(error))
            except Exception as error:
                log.exception("%s %s failed on attempt %d", model.__name__, pk, attempt)
                with suppress(Error):  # Then the lease runs out, to the same end.
                    work.put_off() if is_outage(error) else work.try_again()

        return task

    return register


@contextmanager
def _renewing(work: Work) -> Iterator[Progress]:
    finished, lost = threading.Event(), threading.Event()

    def renew() -> None:
        while not finished.wait(RENEW_S):
            with suppress(Error):
                if not work.move(since=Work.State.RUNNING, lease_until=lease_end()):
                    lost.set()
            connection.close()

    def progress(stage: str) -> None:
        changed = stage != work.stage
        if lost.is_set() or (changed and not work.move(since=Work.State.RUNNING, stage=stage)):
            raise LeaseLost

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield progress
    finally:
        finished.set()
