"""The worker process, which `lusweb worker` starts."""

import os
from typing import Any

import django
from celery.signals import setup_logging, worker_ready
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lusweb.settings")
django.setup()

from lusweb.core import heartbeat  # noqa: E402
from lusweb.core.queue import app  # noqa: E402
from lusweb.core.scratch import clear_abandoned  # noqa: E402

app.conf.imports = ["lusweb.analysis.tasks", "lusweb.datasets.tasks"]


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
