"""A Celery broker in a folder, for installs with no Redis."""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    """kombu's own channel can read a message while it is still being written."""

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4().hex}.{queue}.part")
        draft.write_text(dumps(payload))
        draft.rename(draft.with_suffix(".msg"))

    def _get(self, queue: str) -> Any:
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                text = path.read_text()
                path.unlink()  # Only one reader can succeed at this.
                return loads(text)
            except (FileNotFoundError, ValueError):  # Taken, or emptied by a power cut.
                continue
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
    polling_interval = 0.05
