"""Which exams have changed. Workers write only to the database, so every process reads it there."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from lusweb.clips.models import Run
from lusweb.exams.models import Exam
from lusweb.jobs.queue import QUEUES

LATE_COMMIT = timedelta(seconds=5)  # A row is stamped before its transaction ends.
News = dict[str, Any]


class Changes:
    def __init__(self) -> None:
        self._told: dict[UUID, datetime] = {}
        self._since = timezone.now()

    def read(self) -> list[tuple[UUID, News]]:
        """Those since the last call, each with its service."""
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
        self._since, self._told = now, {pk: at for pk, at, *_ in rows}
        return [
            (service_id, {"exam": str(pk), "revision": revision, "stages": stages[pk]})
            for pk, _, service_id, revision in changed
        ]
