"""A Celery broker in a folder, for installs with no Redis."""

import time
import uuid
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    """kombu's own channel can read a message while it is still being written."""

    @cached_property
    def _listed(self) -> dict[str, list[Path]]:
        return defaultdict(list)

    def _folder(self, queue: str) -> Path:
        """One for each queue, so that an archive's backlog does not slow the look for an exam."""
        (folder := Path(self.data_folder_out, queue)).mkdir(exist_ok=True)
        return folder

    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = self._folder(queue) / f"{time.time_ns()}_{uuid.uuid4().hex}.part"
        try:
            draft.write_text(dumps(message))
            draft.rename(draft.with_suffix(".msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _size(self, queue: str) -> int:
        return sum(1 for _ in self._folder(queue).glob("*.msg"))

    def _get(self, queue: str, timeout: Any = None) -> Any:
        # Listed afresh only when the last list is used up, since an archive leaves thousands.
        listed = self._listed[queue]
        if not listed:
            listed.extend(sorted(self._folder(queue).glob("*.msg"), reverse=True))
        while listed:
            path = listed.pop()
            try:
                text = path.read_text()
                path.unlink()  # Only one reader can succeed at this.
                return loads(text)
            except (FileNotFoundError, ValueError):  # Taken, or emptied by a power cut.
                continue
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
    polling_interval = 0.02
