"""The sweeper process: the chores that no request and no message can be trusted to start."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections

from lusweb.care.alerts import raising
from lusweb.care.escalation import escalate_unanswered
from lusweb.clips import retention, uploads
from lusweb.clips.models import Run
from lusweb.hospital.alerts import raise_undelivered, raise_unfiled
from lusweb.hospital.deliveries import follow_released_clips
from lusweb.jobs import couriers, heartbeat, on_demand
from lusweb.jobs.queue import JOB_QUEUE, backlog
from lusweb.research import staging
from lusweb.research.dashboard import cache
from lusweb.research.exports import snapshots
from lusweb.research.models import Job
from lusweb.storage import files, scratch
from lusweb.storage.statistics import refresh_statistics


def say_alive() -> None:
    heartbeat.beat("sweeper")
    if on_demand.is_on_demand() and not backlog(JOB_QUEUE):  # No job is left waiting for it.
        heartbeat.beat("jobs worker")


PAUSE_S = 2
# Each chore, and how many seconds apart it runs.
CHORES = {
    Run.sweep: 0,
    Job.sweep: 0,
    raising.raise_alerts: 0,
    raising.raise_overdue: 30,
    raise_undelivered: 30,
    raise_unfiled: 30,
    raising.forget_old_deliveries: 3600,
    couriers.start_where_needed: 0,
    say_alive: heartbeat.EVERY_S,
    scratch.clear_abandoned: 15,
    files.dispose_of_due: 15,
    escalate_unanswered: 30,
    follow_released_clips: 15,
    refresh_statistics: 3600,
    snapshots.purge_spoiled: 30,
    uploads.expire_uploads: 600,
    staging.expire_staged: 3600,
    retention.expire_originals: 3600,
    SessionStore.clear_expired: 3600,
}
# These take many seconds in a large service, and so have a thread: no alert may wait for them.
COUNTING = {cache.recount_wanted: 0, cache.prepare_figures: 3600}
log = logging.getLogger(__name__)


def sweep_for_ever() -> None:
    threading.Thread(target=_repeat, args=[COUNTING], daemon=True).start()
    _repeat(CHORES)


def _repeat(chores: Mapping[Callable[[], Any], int]) -> None:
    due = dict.fromkeys(chores, 0.0)
    while True:
        for chore, every_s in chores.items():
            if time.monotonic() >= due[chore]:
                due[chore] = time.monotonic() + every_s
                try:
                    chore()
                except Exception:
                    log.exception("%s failed, and will be tried again", chore.__qualname__)
        close_old_connections()
        time.sleep(PAUSE_S)
