"""Which work a worker takes next, and when it pauses one piece for another."""

import time
from collections.abc import Callable
from contextlib import suppress

from django.db import Error

from lusweb.jobs.leases import carry_out, performers, stopping
from lusweb.jobs.work import PAUSED, Work

LOOK_EVERY_S = 0.25
# However much more urgent work comes, paused work gets a turn this often, and so does finish.
LONGEST_PAUSE_S, TURN_S = 15, 1


def work_through(queue: str) -> int:
    """Until nothing waits, and then say how many were taken. The rows say what comes first."""
    taken = 0
    while work := _claim_next(queue, lambda waiting: waiting):
        _carry_out_giving_way(work)
        taken += 1
    return taken


def _claim_next(queue: str, choose: Callable[[list[Work]], list[Work]]) -> Work | None:
    while not stopping.is_set():
        front = [work for kind in performers for work in kind.front_of(queue)]
        wanted = sorted(choose(front), key=lambda work: -work.urgency)
        for work in wanted:  # Other workers are choosing from the same rows.
            if claimed := work.claim(str(work.pk), work.attempt):
                return claimed
        if not wanted:
            break
    return None


def _carry_out_giving_way(work: Work) -> None:
    """More urgent work is done between two of this work's steps, so none of its progress is lost."""
    next_look = time.monotonic() + LOOK_EVERY_S

    def give_way() -> None:
        nonlocal next_look
        if time.monotonic() < next_look:
            return
        turn_at = time.monotonic() + LONGEST_PAUSE_S
        with suppress(Error):  # The next look will do.
            while time.monotonic() < turn_at and (
                other := _claim_next(work.queue, work.gives_way_to)
            ):
                work.move(since=Work.State.RUNNING, stage=PAUSED)
                _carry_out_giving_way(other)
        next_look = time.monotonic() + (LOOK_EVERY_S if time.monotonic() < turn_at else TURN_S)

    carry_out(work, give_way)
