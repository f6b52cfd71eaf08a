"""Knowing when work failed for lack of memory, so that its file is not blamed."""

import errno
import re
from datetime import datetime

from django.core.cache import cache
from django.utils import timezone

# OpenCV, ONNX Runtime and PyTorch each raise an error of their own, with these words in it.
WORDS = re.compile("Insufficient memory|Failed to allocate|bad_alloc|can't allocate|out of memory")
LAST_KILL = "worker-killed-at"


def is_out_of_memory(error: BaseException) -> bool:
    is_refused = isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
    return is_refused or bool(WORDS.search(str(error)))


def note_kill() -> None:
    """Linux more often kills the largest process than refuses it, and only its parent sees that."""
    cache.set(LAST_KILL, timezone.now(), None)


def was_killed_since(moment: datetime) -> bool:
    return cache.get(LAST_KILL, moment) > moment
