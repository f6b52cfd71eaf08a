"""One task in each web process tells that process's sockets what has changed."""

import asyncio
import json
import logging
import time
from collections import defaultdict
from uuid import UUID

from channels.layers import get_channel_layer

from lusweb.accounts.revocations import Revocations
from lusweb.analysis.live.changes import Changes, News
from lusweb.web.handler import with_database

PAUSE_S = 0.1
ROUND_UP_S = 1  # A service's sockets are many, so they hear of each exam once in this time at most.
EVERYONE = "everyone"
log = logging.getLogger(__name__)


class Watcher:
    """Runs for as long as any socket is open."""

    def __init__(self) -> None:
        self._listeners = 0
        self._task: asyncio.Task[None] | None = None

    def add_listener(self) -> None:
        self._listeners += 1
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(_watch())

    def remove_listener(self) -> None:
        self._listeners -= 1
        if not self._listeners and self._task:
            self._task.cancel()
            self._task = None


async def _watch() -> None:
    changes, revocations, round_up_at = Changes(), Revocations(), 0.0
    untold: dict[UUID, dict[str, News]] = defaultdict(dict)
    while True:
        try:
            for service_id, news in await with_database(changes.read):
                await _tell(news["exam"], "changed", [news])
                untold[service_id][news["exam"]] = news
            if time.monotonic() > round_up_at:
                round_up_at = time.monotonic() + ROUND_UP_S
                if await with_database(revocations.any_new):
                    await _tell(EVERYONE, "recheck", [])
                while untold:
                    service_id, by_exam = untold.popitem()
                    await _tell(str(service_id), "changed", list(by_exam.values()))
        except Exception:
            log.exception("Could not read changed exams")
            await asyncio.sleep(2)
        await asyncio.sleep(PAUSE_S)


async def _tell(group: str, kind: str, news: list[News]) -> None:
    await get_channel_layer().group_send(
        group, {"type": kind, "texts": [json.dumps(each) for each in news]}
    )


watcher = Watcher()
