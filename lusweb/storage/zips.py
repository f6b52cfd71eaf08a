"""A zip whose entries have no dates, which lists their checksums and knows its own."""

import hashlib
import zipfile
from types import TracebackType
from typing import IO

from lusweb.storage.downloads import CHUNK_BYTES

NO_DATE = (1980, 1, 1, 0, 0, 0)


class _HashingWriter:
    """It cannot seek, so zipfile never goes back over what has been hashed."""

    def __init__(self, file: IO[bytes]) -> None:
        self.digest, self._file = hashlib.sha256(), file

    def write(self, data: bytes) -> int:
        self.digest.update(data)
        return self._file.write(data)

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        """The file is its owner's to close."""


class Archive:
    def __init__(self, file: IO[bytes], sums: IO[bytes]) -> None:
        self._writer = _HashingWriter(file)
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
        with self._zip:
            self._sums.seek(0)
            self._copy("SHA256SUMS", self._sums, may_be_huge=False)
