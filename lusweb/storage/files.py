"""Keeping files in step with the rows that point to them, through any crash.

A file is written before its row and deleted after it. In between, a Disposal answers for it.
"""

import errno
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, Any, cast

from django.core.files.storage import storages
from django.db import Error, transaction
from django.utils import timezone

from lusweb.storage.models import Disposal
from lusweb.storage.stores import Store

# Whatever has not been through the anonymiser lives apart, in the second.
STORES = FILES, ORIGINALS = "default", "originals"
LONGEST_WRITE = timedelta(hours=12)


def store(alias: str = FILES) -> Store:
    return cast(Store, storages[alias])


def checksum(file: IO[bytes]) -> str:
    """The SHA-256 of what is left to read."""
    digest = hashlib.sha256()
    while chunk := file.read(2**20):
        digest.update(chunk)
    return digest.hexdigest()


def read(name: str) -> bytes:
    with store().stream(name) as file:
        return file.read()


def put_folder(prefix: str, folder: Path) -> dict[str, str]:
    """Store a scratch folder's files, and return their checksums by name."""
    checksums = {}
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            checksums[path.name] = checksum(file)
        store().take(f"{prefix}/{path.name}", path)
    return checksums


@contextmanager
def pending(name: str, alias: str = FILES) -> Iterator[Callable[[], None]]:
    """Write a new file or folder in this block. It is deleted again unless the function that this
    gives is called, in the transaction that makes a row point to it."""
    note = Disposal.objects.create(store=alias, name=name, due_at=timezone.now() + LONGEST_WRITE)

    def keep() -> None:
        if not Disposal.objects.filter(pk=note.pk, has_begun=False).delete()[0]:
            raise OSError(errno.ETIMEDOUT, "The file took too long to store")

    try:
        yield keep
    finally:
        _try_now(note.pk)


def dispose(name: str, alias: str = FILES) -> None:
    """Call this in the transaction after which no row points to that file or folder."""
    note = Disposal.objects.create(store=alias, name=name, due_at=timezone.now())
    transaction.on_commit(lambda: _try_now(note.pk))


def dispose_of_due() -> None:
    for pk in Disposal.objects.filter(due_at__lte=timezone.now()).values_list("pk", flat=True):
        _carry_out(pk)


def _try_now(pk: Any) -> None:
    with suppress(OSError, Error):  # The sweeper tries again.
        _carry_out(pk)


def _carry_out(pk: Any) -> None:
    # Marked first, so that a writer that is still at work can no longer keep the file.
    notes = Disposal.objects.filter(pk=pk)
    if (note := notes.first()) and notes.update(has_begun=True, due_at=timezone.now()):
        store(note.store).remove(note.name)
        notes.delete()
