"""Taking a whole file in as a clip."""

import uuid
from collections.abc import Callable
from typing import IO
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from inference.readers import refusals
from inference.readers.source import MAX_BYTES
from lusweb.accounts.models import User
from lusweb.analysis.models import Run
from lusweb.audit.log import record
from lusweb.core import files
from lusweb.core.errors import Refused
from lusweb.core.models import CLINICAL_QUEUE, JOB_QUEUE
from lusweb.exams.models import Clip, Exam
from lusweb.exams.serializers import MOST_CLIPS


def check_room(exam: Exam, zone: str, size_bytes: int) -> None:
    if not exam.scan_protocol.zone(zone):
        raise Refused(f"That zone is not in the {exam.scan_protocol.name} protocol.")
    if size_bytes > MAX_BYTES:
        raise Refused(refusals.TOO_BIG)
    on_their_way = exam.upload_set.exclude(pk__in=exam.clips.values("pk"))
    if exam.clips.count() + on_their_way.count() >= 2 * MOST_CLIPS:
        raise Refused(f"An exam holds at most {2 * MOST_CLIPS} clips, retakes included.")


def add_clip(
    *,
    exam: Exam,
    zone: str,
    file: IO[bytes],
    by: User,
    is_retake: bool = False,
    pk: UUID | None = None,
) -> Clip:
    """When this returns, the original is stored and its run is queued."""
    clip = Clip(pk=pk or uuid.uuid4(), exam=exam, zone=zone, original_name=str(uuid.uuid4()))
    file.seek(0)
    clip.sha256, clip.size_bytes = files.checksum(file), file.tell()
    file.seek(0)
    with files.pending(clip.original_name, files.ORIGINALS) as keep:
        files.store(files.ORIGINALS).write(clip.original_name, file)
        return _register(clip, by, is_retake, keep)


@transaction.atomic
def _register(clip: Clip, by: User, is_retake: bool, keep: Callable[[], None]) -> Clip:
    (exam := clip.exam).lock()
    if sent_twice := exam.clips.filter(pk=clip.pk).first():
        return sent_twice
    keep()
    clip.save(force_insert=True)
    if is_retake:
        earlier = exam.clips.filter(zone=clip.zone, superseded_by=None).exclude(pk=clip.pk)
        earlier.update(superseded_by=clip)
    # A clip that comes after signing puts the exam back on the worklist.
    is_clinical = exam.kind == Exam.Kind.CLINICAL
    waiting_since = (exam.waiting_since or timezone.now()) if is_clinical else None
    exam.touch(revise=True, waiting_since=waiting_since)
    record(by, "clip.received", clip)
    queue_run(clip)
    return clip


def queue_run(clip: Clip) -> Run:
    """Call this with the exam locked. A run that is still under way is replaced."""
    pending = clip.runs.filter(state__in=[Run.State.QUEUED, Run.State.RUNNING])
    pending.update(state=Run.State.FAILED, failure="Replaced by a later run.", stage="")
    is_clinical = clip.exam.kind == Exam.Kind.CLINICAL
    run = Run.objects.create(clip=clip, queue=CLINICAL_QUEUE if is_clinical else JOB_QUEUE)
    run.send()
    return run
