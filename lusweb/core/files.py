"""Moving files in and out of storage."""

import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.files import File
from django.core.files.storage import Storage, default_storage
from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

CHUNK_BYTES = 2**19


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as name:
        yield Path(name)


def put(name: str, file: IO[bytes] | File, storage: Storage = default_storage) -> None:
    """Store under exactly this name, and safely on disk before any row may point to it."""
    storage.delete(name)
    storage.save(name, file if isinstance(file, File) else File(file))
    for path in (Path(storage.path(name)), Path(storage.path(name)).parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class _Movable(File):
    def temporary_file_path(self) -> str:
        """Storage on the same disk moves such a file, and does not copy it."""
        return str(self.name)


def put_scratch(name: str, path: Path) -> None:
    with path.open("rb") as file:
        put(name, _Movable(file))


def put_folder(prefix: str, folder: Path) -> None:
    for path in folder.iterdir():
        put_scratch(f"{prefix}/{path.name}", path)


def listing(prefix: str, storage: Storage = default_storage) -> tuple[list[str], list[str]]:
    with suppress(FileNotFoundError):
        return storage.listdir(prefix)
    return [], []


def delete_folder(prefix: str) -> None:
    folders, names = listing(prefix)
    for name in names:
        default_storage.delete(f"{prefix}/{name}")
    for name in folders:
        delete_folder(f"{prefix}/{name}")
    default_storage.delete(prefix)


@contextmanager
def on_disk(name: str, storage: Storage = default_storage) -> Iterator[Path]:
    """For what needs a path, such as FFmpeg. Callers must not keep it."""
    yield Path(storage.path(name))


def serve(name: str, content_type: str, download_as: str = "") -> StreamingHttpResponse:
    """Call this after the access check. Django would buffer a plain iterator whole."""
    if not default_storage.exists(name):
        raise Http404

    async def chunks() -> AsyncIterator[bytes]:
        with await sync_to_async(default_storage.open)(name) as file:
            while chunk := await sync_to_async(file.read)(CHUNK_BYTES):
                yield chunk

    response = StreamingHttpResponse(chunks(), content_type=content_type)
    response["Content-Length"] = default_storage.size(name)
    if download_as:
        response["Content-Disposition"] = str(content_disposition_header(True, download_as))
    return response
