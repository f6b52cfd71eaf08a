"""What a worker does around a piece of work: keep its lease, and account for how it ends."""

import copy
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from django.conf import settings
from django.db import Error, connection

from inference.errors import PlainError, is_out_of_memory
from lusweb.jobs.queue import app
from lusweb.jobs.work import Work, lease_end
from lusweb.web.errors import is_outage

W = TypeVar("W", bound=Work)
Progress = Callable[[str], None]
RENEW_S = min(settings.LEASE_S / 4, 3)  # Also how soon a cancelled job finds out.
log = logging.getLogger(__name__)


class Performer(NamedTuple):
    perform: Callable[[Any, Progress], None]
    time_limit_s: int


performers: dict[type[Work], Performer] = {}
stopping = threading.Event()  # This process has been told to stop.


class LeaseLost(Exception):
    """The work was given to another attempt, handed back, or cancelled."""


class Unreachable(PlainError):
    """Another system cannot take this now, but may later."""


def leased_task(
    model: type[W], time_limit_s: int
) -> Callable[[Callable[[W, Progress], None]], Any]:
    """Tell workers how to do this kind of work. The task that it gives does one row, out of turn."""

    def register(perform: Callable[[W, Progress], None]) -> Any:
        performers[model] = Performer(perform, time_limit_s)

        @app.task(name=model.TASK, typing=False)
        def task(pk: str, attempt: int) -> None:
            if work := model.claim(pk, attempt):
                carry_out(work)

        return task

    return register


def carry_out(work: Work, between_steps: Callable[[], None] = lambda: None) -> None:
    """`work` has been claimed."""
    performer = performers[type(work)]
    try:
        with _time_limit(performer.time_limit_s), _renewing(work, between_steps) as progress:
            performer.perform(work, progress)
    except LeaseLost:
        pass
    except Unreachable as error:
        work.put_off(str(error))
    except PlainError as error:
        work.fail(str(error))
    except Exception as error:
        log.exception("%s %s failed on attempt %d", type(work).__name__, work.pk, work.attempt)
        with suppress(Error):  # Then the lease runs out, to the same end.
            if is_out_of_memory(error):
                work.try_again(or_fail_with=work.OUT_OF_MEMORY)
            elif is_outage(error):
                work.put_off()
            else:
                work.try_again(or_fail_with=work.GAVE_UP)


@contextmanager
def _time_limit(seconds: int) -> Iterator[None]:
    """The lease is renewed from a thread, so it is this that ends work that hangs: an alarm kills
    the process. Work that has been paused for this has its clock stopped meanwhile."""
    left_s = signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(left_s)


@contextmanager
def _renewing(work: Work, between_steps: Callable[[], None]) -> Iterator[Progress]:
    finished, lost = threading.Event(), threading.Event()

    def hand_back_if_stopping() -> None:
        if stopping.is_set():
            copy.copy(work).hand_back()  # `work` stays on its attempt, and so cannot publish.
            lost.set()

    def renew() -> None:
        while not finished.wait(RENEW_S):
            with suppress(Error):
                hand_back_if_stopping()  # Some work has minutes between its steps.
                if not work.move(since=Work.State.RUNNING, lease_until=lease_end()):
                    lost.set()
            connection.close()

    def progress(stage: str) -> None:
        between_steps()
        hand_back_if_stopping()
        changed = stage != work.stage
        if lost.is_set() or (changed and not work.move(since=Work.State.RUNNING, stage=stage)):
            raise LeaseLost

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield progress
    finally:
        finished.set()
