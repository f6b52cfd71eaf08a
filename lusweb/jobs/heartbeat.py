"""Workers and the sweeper say that they are alive: in a file for their container's health check,
and in the database for `lusweb doctor` and the metrics."""

import time
from contextlib import suppress

from django.conf import settings
from django.core.cache import cache
from django.db import Error

EVERY_S, SILENT_AFTER_S = 15, 90
LISTENER = "DICOM listener"
PARTS = ("clips worker", "jobs worker", "sweeper", *([LISTENER] if settings.DICOM_PORT else []))


def beat(part: str) -> None:
    with suppress(OSError, Error):
        (settings.DATA / "alive").touch(0o600)
        cache.set(_key(part), time.time(), None)


def is_alive(part: str) -> bool:
    return time.time() - cache.get(_key(part), 0) < SILENT_AFTER_S


def _key(part: str) -> str:
    return f"heartbeat-{part.split()[0]}"
