"""Running the models in service over clips that one of them has not read."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from inference.tasks import TASKS
from lusweb.accounts.models import Service
from lusweb.analysis.predictions import has_prediction
from lusweb.analysis.registry import active_model
from lusweb.clips.models import Run
from lusweb.exams.models import Clip
from lusweb.jobs.queue import JOB_QUEUE
from lusweb.research.consent import on_record

PENDING = Run.State.QUEUED, Run.State.RUNNING


def version_in_service(service: Service, task: str) -> str:
    entry = active_model(service.pk, task)
    return entry.version if entry else TASKS[task].starter_version


def unread_runs(service: Service, options: dict[str, Any]) -> QuerySet[Run]:
    """Not of a clip that a retake has replaced, which a new result could bring back to a signed exam."""
    task, version = TASKS[options["task"]], version_in_service(service, options["task"])
    runs = Run.objects.filter(
        on_record("clip__"),
        ~has_prediction(task, model=version),
        ~Exists(Run.objects.filter(clip=OuterRef("clip"), state__in=PENDING)),
        is_current=True,
        clip__exam__service=service,
        clip__superseded_by=None,
    )
    since = options.get("since")
    return runs.filter(clip__exam__scanned_at__date__gte=since) if since else runs


def queue_again(clip_id: UUID, service: Service, options: dict[str, Any]) -> Run | None:
    """A queued run that no worker has been told of. None if the clip no longer needs one."""
    with transaction.atomic():
        if (clip := Clip.objects.filter(pk=clip_id).first()) is None:
            return None
        clip.exam.lock()
        if not unread_runs(service, options).filter(clip=clip).exists():
            return None
        return Run.objects.create(clip=clip, queue=JOB_QUEUE)
