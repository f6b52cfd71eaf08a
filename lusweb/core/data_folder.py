"""The private folder that an embedded install keeps everything in."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def prepare_data_folder(folder: Path) -> str:
    """Create what is missing, and return the folder's secret key."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077 and folder.stat().st_uid == os.getuid():
        folder.chmod(0o700)
    for name in ("scratch", "queue"):
        (folder / name).mkdir(mode=0o700, exist_ok=True)
    key = folder / "secret-key"
    if not key.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            with suppress(FileExistsError):  # Another process was first, and its key stands.
                key.hardlink_to(draft.name)
    return key.read_text()
