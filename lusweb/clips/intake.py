"""Taking a whole file in as a clip."""

import uuid
from collections.abc import Callable
from typing import IO
from uuid import UUID

from django.db import transaction

from inference.media.readers import refusals
from inference.media.readers.source import MAX_BYTES
from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam
from lusweb.exams.serializers import MOST_CLIPS, check_zones
from lusweb.exams.waiting import revise_exam
from lusweb.jobs.queue import CLINICAL_QUEUE, JOB_QUEUE
from lusweb.storage import files
from lusweb.web.errors import Refused


def check_room(exam: Exam, zone: str, size_bytes: int) -> None:
    exam.refuse_if_withdrawn()
    check_zones(exam.scan_protocol, [zone])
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
    replaces: UUID | None = None,
    pk: UUID | None = None,
) -> Clip:
    """When this returns, the original is stored and its run is queued."""
    clip = Clip(pk=pk or uuid.uuid4(), exam=exam, zone=zone, replaces_id=replaces)
    clip.original_name = str(uuid.uuid4())
    file.seek(0)
    clip.sha256, clip.size_bytes = files.checksum(file), file.tell()
    file.seek(0)
    with files.pending(clip.original_name, files.ORIGINALS) as keep:
        files.store(files.ORIGINALS).write(clip.original_name, file)
        return _register(clip, by, keep)


@transaction.atomic
def _register(clip: Clip, by: User, keep: Callable[[], None]) -> Clip:
    (exam := clip.exam).lock()
    if sent_twice := exam.clips.filter(pk=clip.pk).first():
        return sent_twice
    exam.refuse_if_withdrawn()
    keep()
    clip.save(force_insert=True)
    revise_exam(exam)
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
