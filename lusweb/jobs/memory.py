"""Knowing when a worker was killed for lack of memory, so that its file is not blamed."""

from datetime import datetime

from django.core.cache import cache
from django.utils import timezone

LAST_KILL = "worker-killed-at"


def note_kill() -> None:
    """Linux more often kills the largest process than refuses it, and only its parent sees that."""
    cache.set(LAST_KILL, timezone.now(), None)


def was_killed_since(moment: datetime) -> bool:
    return cache.get(LAST_KILL, moment) > moment
