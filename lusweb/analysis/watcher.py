"""One task in each web process reads changed exams and tells that process's sockets.

Workers write only to the database, so this works alike with one process or many.
"""

import asyncio
import json
import logging
import time
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.db.models import Max
from django.utils import timezone

from lusweb.accounts.logins import ENDINGS
from lusweb.analysis.models import Run
from lusweb.audit.models import Event
from lusweb.core.handler import with_database
from lusweb.core.models import QUEUES
from lusweb.exams.models import Exam

PAUSE_S, EXPECTANT_PAUSE_S = 0.1, 0.03  # the second while a result is about to come
LAST_STAGE, EXPECTED_WITHIN = "checking", timedelta(seconds=1)
ROUND_UP_S = 1  # A service's sockets are many, so they hear of each exam once in this time at most.
LATE_COMMIT = timedelta(seconds=5)  # A row is stamped before its transaction ends.
EVERYONE = "everyone"
News = dict[str, Any]
log = logging.getLogger(__name__)


class Watcher:
    def __init__(self) -> None:
        self._listeners = 0
        self._task: asyncio.Task[None] | None = None
        self._told: dict[UUID, datetime] = {}
        self._since = self._expected_until = timezone.now()
        self._untold: dict[UUID, dict[str, News]] = defaultdict(dict)
        self._rounded_up_at, self._last_event = 0.0, 0

    def add_listener(self) -> None:
        self._listeners += 1
        if self._task is None or self._task.done():
            self._since, self._last_event = timezone.now(), 0
            self._task = asyncio.create_task(self._watch())

    def remove_listener(self) -> None:
        self._listeners -= 1
        if not self._listeners and self._task:
            self._task.cancel()
            self._task = None

    async def _watch(self) -> None:
        while True:
            try:
                for service_id, news in await with_database(self._changes):
                    await _tell(news["exam"], "changed", [news])
                    self._untold[service_id][news["exam"]] = news
                if time.monotonic() > self._rounded_up_at + ROUND_UP_S:
                    await self._round_up()
            except Exception:
                log.exception("Could not read changed exams")
                await asyncio.sleep(2)
            await asyncio.sleep(
                EXPECTANT_PAUSE_S if self._since < self._expected_until else PAUSE_S
            )

    async def _round_up(self) -> None:
        self._rounded_up_at = time.monotonic()
        if await with_database(self._has_access_ended):
            await _tell(EVERYONE, "recheck", [])
        while self._untold:
            service_id, by_exam = self._untold.popitem()
            await _tell(str(service_id), "changed", list(by_exam.values()))

    def _has_access_ended(self) -> bool:
        seen, self._last_event = (
            self._last_event,
            Event.objects.aggregate(last=Max("id"))["last"] or 0,
        )
        if not seen:
            return True
        since = Event.objects.filter(id__gt=seen, id__lte=self._last_event)
        return since.filter(action__in=ENDINGS).exists()

    def _changes(self) -> list[tuple[UUID, News]]:
        now = timezone.now()
        recent = Exam.objects.filter(changed_at__gt=self._since - LATE_COMMIT)
        rows = list(recent.values_list("pk", "changed_at", "service_id", "revision"))
        changed = [row for row in rows if self._told.get(row[0]) != row[1]]
        stages: dict[UUID, dict[str, str]] = {pk: {} for pk, *_ in changed}
        if changed:
            busy = Run.objects.filter(
                state=Run.State.RUNNING, queue__in=QUEUES, clip__exam__in=list(stages)
            )
            for exam_id, clip_id, stage in busy.values_list("clip__exam_id", "clip_id", "stage"):
                stages[exam_id][str(clip_id)] = stage
                if stage == LAST_STAGE:
                    self._expected_until = now + EXPECTED_WITHIN
        self._since, self._told = now, {pk: at for pk, at, *_ in rows}
        return [
            (service_id, {"exam": str(pk), "revision": revision, "stages": stages[pk]})
            for pk, _, service_id, revision in changed
        ]


async def _tell(group: str, kind: str, news: list[News]) -> None:
    await get_channel_layer().group_send(
        group, {"type": kind, "texts": [json.dumps(each) for each in news]}
    )


watcher = Watcher()
