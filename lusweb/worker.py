"""The process in a Celery worker's pool, which does the work."""

import signal

import django
from django.db import connection

django.setup()

import lusweb.research.worker  # noqa: E402, F401 (it registers jobs, as the next does runs)
from lusweb.analysis.worker import pipeline  # noqa: E402
from lusweb.jobs import leases, memory, turns  # noqa: E402


def warm_up() -> None:
    """Load the models now, so that an emergency does not wait for them."""
    pipeline()
    memory.give_back()


def work_through(queue: str) -> None:
    # The kernel acts on the time limit's alarm even if Python hangs; the pool's handler would not.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    when_idle = signal.signal(signal.SIGTERM, lambda *_: leases.stopping.set())
    try:
        if turns.work_through(queue):
            memory.give_back()
    finally:
        signal.signal(signal.SIGTERM, when_idle)
        connection.close()
