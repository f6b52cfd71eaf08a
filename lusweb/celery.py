"""The Celery worker, which `lusweb worker` starts. Its main process only passes messages on, so
it needs the settings and the cache but no table. The work is in `worker.py`, which its pool loads."""

import logging
import os
import signal
import time
from contextlib import suppress
from typing import Any

from celery.exceptions import WorkerLostError
from celery.signals import (
    setup_logging,
    task_failure,
    worker_init,
    worker_process_init,
    worker_ready,
    worker_shutting_down,
)
from celery.worker import state
from django.apps import apps
from django.conf import settings
from django.db import Error, connection
from django.utils.log import configure_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lusweb.settings")

from lusweb.jobs import heartbeat, memory, on_demand
from lusweb.jobs.queue import JOB_QUEUE, WORK_THROUGH, app
from lusweb.storage.scratch import clear_abandoned

log = logging.getLogger(__name__)


@worker_init.connect
def load_no_tables(**kwargs: Any) -> None:
    """In the main process. Django warns of a query that comes before its list of apps is settled."""
    apps.populate([])


@worker_process_init.connect
def get_ready(**kwargs: Any) -> None:
    from lusweb import worker

    if os.environ["LUSWEB_WORKER_QUEUE"] != JOB_QUEUE:
        worker.warm_up()


@app.task(name=WORK_THROUGH)
def work_through(queue: str) -> None:
    from lusweb import worker

    worker.work_through(queue)


@worker_shutting_down.connect
def ask_for_work_back(**kwargs: Any) -> None:
    """Celery would wait for the work in hand, until Docker or systemd lost patience and killed it."""
    for request in list(state.active_requests):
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
def use_our_logging(**kwargs: Any) -> None:
    """With any receiver, Celery leaves logging alone."""
    configure_logging(settings.LOGGING_CONFIG, settings.LOGGING)


@worker_ready.connect
def start_chores(sender: Any, **kwargs: Any) -> None:
    def chores() -> None:
        heartbeat.beat(f"{os.environ['LUSWEB_WORKER_QUEUE']} worker")
        connection.close()
        clear_abandoned()  # The sweeper may be on another machine.

    chores()
    sender.timer.call_repeatedly(heartbeat.EVERY_S, chores)


@worker_ready.connect
def leave_when_idle(sender: Any, **kwargs: Any) -> None:
    busy_at, taken = time.monotonic(), 0

    def look() -> None:
        nonlocal busy_at, taken
        if state.reserved_requests or taken != state.all_total_count[0]:
            busy_at, taken = time.monotonic(), state.all_total_count[0]
        elif time.monotonic() - busy_at > settings.JOBS_LINGER_S:
            state.should_stop = os.EX_OK  # as on SIGTERM, but with nothing in the log

    if on_demand.is_on_demand() and os.environ["LUSWEB_WORKER_QUEUE"] == JOB_QUEUE:
        sender.timer.call_repeatedly(settings.JOBS_LINGER_S / 10, look)
