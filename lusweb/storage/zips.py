"""A zip whose entries have no dates, which lists their checksums and knows its own."""

import hashlib
import queue
import threading
import zipfile
from types import TracebackType
from typing import IO, Any

from lusweb.storage.downloads import CHUNK_BYTES

NO_DATE = (1980, 1, 1, 0, 0, 0)
CHUNKS_AHEAD = 32


class _HashingWriter:
    """Hashes and writes on a thread of its own. It cannot seek, so zipfile never goes back."""

    def __init__(self, file: IO[bytes]) -> None:
        self.digest = hashlib.sha256()
        self._file, self._waiting = file, queue.Queue[list[bytes] | None](CHUNKS_AHEAD)
        self._parts: list[bytes] = []
        self._size = 0
        self._error: OSError | None = None
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def _drain(self) -> None:
        while (parts := self._waiting.get()) is not None:
            try:
                self.digest.update(data := b"".join(parts))
                self._file.write(data)
            except OSError as error:
                self._error = error

    def write(self, data: bytes) -> int:
        self._parts.append(data)
        self._size += len(data)
        if self._size >= 2 * CHUNK_BYTES:
            self.flush()
        return len(data)

    def flush(self) -> None:
        if self._error:
            raise self._error
        self._waiting.put(self._parts)
        self._parts, self._size = [], 0

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()
        if self._error:
            raise self._error


class Archive:
    def __init__(self, file: IO[bytes], sums: IO[bytes]) -> None:
        self._writer: Any = _HashingWriter(file)
        self._zip, self._sums = zipfile.ZipFile(self._writer, "w"), sums

    @property
    def sha256(self) -> str:
        return self._writer.digest.hexdigest()

    def add(self, name: str, source: IO[bytes], *, may_be_huge: bool = False) -> None:
        digest = self._copy(name, source, may_be_huge)
        self._sums.write(f"{digest}  {name}\n".encode())

    def _copy(self, name: str, source: IO[bytes], may_be_huge: bool) -> str:
        entry, digest = zipfile.ZipInfo(name, NO_DATE), hashlib.sha256()
        entry.external_attr = 0o644 << 16
        with source, self._zip.open(entry, "w", force_zip64=may_be_huge) as target:
            while chunk := source.read(CHUNK_BYTES):
                digest.update(chunk)
                target.write(chunk)
        return digest.hexdigest()

    def __enter__(self) -> "Archive":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            with self._zip:
                self._sums.seek(0)
                self._copy("SHA256SUMS", self._sums, may_be_huge=False)
        finally:
            self._writer.close()
