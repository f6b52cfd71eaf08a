"""The private folder that an embedded install keeps everything in, and a clinic its working files."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from inference.errors import PlainError

DATABASE, KEY = "lusweb.sqlite3", "secret-key"
ADDRESS = "address"  # where the web server last ran


class DataFolder:
    """Creates what a new folder lacks, but never makes an empty install in place of a lost one."""

    def __init__(self, path: Path, *, holds_database: bool, may_create: bool) -> None:
        self.path, self.database, self.scratch = path, path / DATABASE, path / "scratch"
        self.holds_database = holds_database
        self.is_new = holds_database and not self.database.exists()
        if self.is_new:
            self._check_creating(may_create)
        try:
            self._prepare()
            if self.is_new:
                self.database.touch(0o600)
        except OSError as error:
            raise PlainError(f"Cannot write to the data folder {path}: {error.strerror}.") from None
        self._anchor = self.database if holds_database else self.scratch
        self._opened = self._anchor.stat()

    def is_in_place(self) -> bool:
        """SQLite goes on writing to a file that has been deleted or moved, and says nothing."""
        try:
            return os.path.samestat(self._anchor.stat(), self._opened)
        except OSError:
            return False

    def secret_key(self) -> str:
        if not (key := (self.path / KEY).read_text(errors="replace")).strip():
            raise PlainError(
                f"{self.path / KEY} is empty. Delete it to get a new key, which ends every login."
            )
        return key

    def _check_creating(self, may_create: bool) -> None:
        if any(self.path.glob("originals/*")) or any(self.path.glob("files/*")):
            raise PlainError(
                f"{self.path} holds an install's files, but its {DATABASE} is missing. "
                "Put it back, set LUSWEB_DATABASE_URL, or restore a backup into a new folder."
            )
        if not may_create:
            raise PlainError(
                f"There is no install in {self.path}. Check the path and that its disk is "
                f"mounted. To begin a new, empty one, run `lusweb migrate --data {self.path}`."
            )

    def _prepare(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.path.stat().st_mode & 0o077 and self.path.stat().st_uid == os.getuid():
            self.path.chmod(0o700)
        for name in ("scratch", "queue"):
            (self.path / name).mkdir(mode=0o700, exist_ok=True)
        # Asked and not tried, since a process must still start while the disk is full.
        if not os.access(self.path, os.W_OK):
            raise PlainError(f"Cannot write to the data folder {self.path}: it is read-only.")
        if not (key := self.path / KEY).exists():
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft:
                draft.write(secrets.token_urlsafe(48))
                draft.flush()
                os.fsync(draft.fileno())  # Or a power cut could leave it empty.
                with suppress(FileExistsError):  # Another process was first, and its key is kept.
                    key.hardlink_to(draft.name)
