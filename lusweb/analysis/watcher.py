"""One task in each web process reads changed exams and tells that process's sockets.

Workers write only to the database, so this works alike with one process or many.
"""

import asyncio
import logging
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.utils import timezone

from lusweb.analysis.models import Run
from lusweb.exams.models import Exam

PAUSE_S = 0.1
LATE_COMMIT = timedelta(seconds=5)  # A row is stamped before its transaction ends.
log = logging.getLogger(__name__)


class Watcher:
    def __init__(self) -> None:
        self._listeners = 0
        self._task: asyncio.Task[None] | None = None
        self._told: dict[UUID, datetime] = {}
        self._since = timezone.now()

    def add_listener(self) -> None:
        self._listeners += 1
        if self._task is None or self._task.done():
            self._since = timezone.now()
            self._task = asyncio.create_task(self._watch())

    def remove_listener(self) -> None:
        self._listeners -= 1
        if not self._listeners and self._task:
            self._task.cancel()
            self._task = None

    async def _watch(self) -> None:
        while True:
            try:
                for service_id, news in await database_sync_to_async(self._changes)():
                    event = {"type": "changed", "news": news}
                    for group in (service_id, news["exam"]):
                        await get_channel_layer().group_send(str(group), event)
            except Exception:
                log.exception("Could not read changed exams")
                await asyncio.sleep(2)
            await asyncio.sleep(PAUSE_S)

    def _changes(self) -> list[tuple[UUID, dict[str, Any]]]:
        now = timezone.now()
        recent = Exam.objects.filter(changed_at__gt=self._since - LATE_COMMIT)
        rows = list(recent.values_list("pk", "changed_at", "service_id", "revision"))
        changed = [row for row in rows if self._told.get(row[0]) != row[1]]
        stages: dict[UUID, dict[str, str]] = {pk: {} for pk, *_ in changed}
        busy = Run.objects.filter(state=Run.State.RUNNING, clip__exam__in=list(stages))
        for exam_id, clip_id, stage in busy.values_list("clip__exam_id", "clip_id", "stage"):
            stages[exam_id][str(clip_id)] = stage
        self._since, self._told = now, {pk: at for pk, at, *_ in rows}
        return [
            (service_id, {"exam": str(pk), "revision": revision, "stages": stages[pk]})
            for pk, _, service_id, revision in changed
        ]


watcher = Watcher()
