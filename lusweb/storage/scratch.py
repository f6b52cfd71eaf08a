"""Working files. They may hold names, so what a killed process leaves is soon deleted."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

SETTLED_S = 10  # A younger folder may be about to be locked.


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The kernel lets go of the lock when its holder dies, however that happens."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as name, _locked(Path(name)):
        yield Path(name)


def clear_abandoned() -> None:
    """Loose files are Django's copies of uploads, which are read through their open handles."""
    for path in settings.SCRATCH.iterdir():
        with suppress(FileNotFoundError, BlockingIOError):
            if path.stat().st_mtime < time.time() - SETTLED_S:
                with _locked(path):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
