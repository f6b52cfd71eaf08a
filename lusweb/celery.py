"""The worker process, which `lusweb worker` starts."""

import logging
import os
import signal
from contextlib import suppress
from typing import Any

import django
from celery.exceptions import WorkerLostError
from celery.signals import setup_logging, task_failure, worker_ready, worker_shutting_down
from celery.worker.state import active_requests
from django.db import Error, connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lusweb.settings")
django.setup()

from lusweb.jobs import heartbeat, leases, memory, turns  # noqa: E402
from lusweb.jobs.queue import WORK_THROUGH, app  # noqa: E402
from lusweb.storage.scratch import clear_abandoned  # noqa: E402

app.conf.imports = ["lusweb.analysis.worker", "lusweb.research.worker"]
log = logging.getLogger(__name__)


@app.task(name=WORK_THROUGH)
def work_through(queue: str) -> None:
    # The kernel acts on the time limit's alarm even if Python hangs; the pool's handler would not.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    when_idle = signal.signal(signal.SIGTERM, lambda *_: leases.stopping.set())
    try:
        turns.work_through(queue)
    finally:
        signal.signal(signal.SIGTERM, when_idle)


@worker_shutting_down.connect
def ask_for_work_back(**kwargs: Any) -> None:
    """Celery would wait for the work in hand, until Docker or systemd lost patience and killed it."""
    for request in list(active_requests):
        with suppress(ProcessLookupError):
            os.kill(request.worker_pid, signal.SIGTERM)


@task_failure.connect
def note_kills(exception: BaseException, **kwargs: Any) -> None:
    if isinstance(exception, WorkerLostError) and "SIGKILL" in str(exception):
        log.error("A worker's process was killed, as happens when the machine runs out of memory")
        with suppress(Error):
            memory.note_kill()
        connection.close()


@setup_logging.connect
def keep_our_logging(**kwargs: Any) -> None:
    """With any receiver, Celery leaves logging as Django has set it."""


@worker_ready.connect
def start_chores(sender: Any, **kwargs: Any) -> None:
    def chores() -> None:
        heartbeat.beat(f"{os.environ['LUSWEB_WORKER_QUEUE']} worker")
        connection.close()
        clear_abandoned()  # The sweeper may be on another machine.

    chores()
    sender.timer.call_repeatedly(heartbeat.EVERY_S, chores)
