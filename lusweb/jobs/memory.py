"""A worker's memory: giving it back, and knowing when a lack of it, not a file, is to blame."""

import ctypes
import gc
from datetime import datetime

from django.core.cache import cache
from django.utils import timezone

LAST_KILL = "worker-killed-at"


def give_back() -> None:
    """glibc keeps what a clip has freed, which is hundreds of MB. Other C libraries do not."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def note_kill() -> None:
    """Linux more often kills the largest process than refuses it, and only its parent sees that."""
    cache.set(LAST_KILL, timezone.now(), None)


def was_killed_since(moment: datetime) -> bool:
    return cache.get(LAST_KILL, moment) > moment
