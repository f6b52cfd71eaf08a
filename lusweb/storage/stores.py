"""What a store of files does, and the kind that is a folder. Its failures are OSErrors."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Protocol

from django.core.files.storage import FileSystemStorage

from lusweb.storage.scratch import scratch_folder


class Store(Protocol):
    def prepare(self) -> None:
        """Create the place where the files go, if it is missing."""

    def write(self, name: str, file: IO[bytes]) -> None:
        """When this returns, the file would outlast a power cut."""

    def take(self, name: str, path: Path) -> None:
        """The same for a scratch file, which may be moved and not copied."""

    def stream(self, name: str, span: range | None = None) -> IO[bytes]:
        """The file, to read once from its start, or only so far as that span of it."""

    def on_disk(self, name: str) -> AbstractContextManager[Path]:
        """For what needs a path, such as FFmpeg. Callers must not keep it."""

    def walk(self, folder: str = "") -> Iterator[tuple[str, datetime]]:
        """The name and time of every file under that folder."""

    def remove(self, name: str) -> None:
        """A file, or a folder with all that is in it. One that is missing is no error."""

    def exists(self, name: str) -> bool: ...

    def size(self, name: str) -> int: ...


class Folder(FileSystemStorage):
    def prepare(self) -> None:
        Path(self.location).mkdir(mode=0o700, exist_ok=True)

    def write(self, name: str, file: IO[bytes]) -> None:
        with scratch_folder() as folder:
            with (folder / "draft").open("wb") as draft:
                shutil.copyfileobj(file, draft)
            self.take(name, folder / "draft")

    def take(self, name: str, path: Path) -> None:
        target = Path(self.path(name))
        new = [folder for folder in target.parents if not folder.exists()]
        for folder in reversed(new):
            folder.mkdir(mode=0o700, exist_ok=True)
        path.chmod(0o600)
        _sync(path)  # First, or a power cut could leave part of it under its name.
        shutil.move(path, target)  # Between file systems this copies, so it is flushed again.
        for each in (target, *(made.parent for made in (target, *new))):
            _sync(each)

    def stream(self, name: str, span: range | None = None) -> IO[bytes]:
        file = Path(self.path(name)).open("rb")  # noqa: SIM115
        file.seek(span.start if span else 0)
        return file

    @contextmanager
    def on_disk(self, name: str) -> Iterator[Path]:
        yield Path(self.path(name)).resolve(strict=True)  # A missing file is an error here.

    def walk(self, folder: str = "") -> Iterator[tuple[str, datetime]]:
        for parent, _, names in os.walk(self.path(folder)):
            for path in (Path(parent, name) for name in names):
                with suppress(FileNotFoundError):
                    written = datetime.fromtimestamp(path.stat().st_mtime, UTC)
                    yield path.relative_to(self.location).as_posix(), written

    def remove(self, name: str) -> None:
        path = Path(self.path(name))
        with suppress(FileNotFoundError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
