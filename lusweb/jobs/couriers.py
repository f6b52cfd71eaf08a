"""The processes that do outgoing work. One runs only while its queue has something to send, so an
install with no links pays nothing for them."""

import signal
import time

from django.apps import apps
from django.db import close_old_connections

from lusweb.jobs import leases, turns
from lusweb.jobs.children import Child, start_child
from lusweb.jobs.outgoing import Outgoing
from lusweb.jobs.work import is_put_off

LINGER_S, LOOK_EVERY_S = 30, 0.5
_running: dict[str, Child] = {}


def start_where_needed() -> None:
    """The sweeper's chore. While nothing is on its way, it costs one look at each table's index."""
    for queue, courier in list(_running.items()):
        if courier.poll() is not None:
            del _running[queue]
    for kind in apps.get_models():
        if issubclass(kind, Outgoing) and kind.is_any_pending():
            kind.requeue_lost()
            due = kind._default_manager.filter(state=kind.State.QUEUED).exclude(is_put_off())
            for queue in set(due.values_list("queue", flat=True).distinct()) - _running.keys():
                _running[queue] = start_child("courier", queue)


def work_until_idle(queue: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: leases.stopping.set())
    leave_at = time.monotonic() + LINGER_S
    while time.monotonic() < leave_at and not leases.stopping.wait(LOOK_EVERY_S):
        if turns.work_through(queue):
            leave_at = time.monotonic() + LINGER_S
        close_old_connections()
