"""Resumable uploads. The row's offset counts only bytes that are safely stored."""

import hashlib
import io
import shutil
import tempfile
from contextlib import suppress
from datetime import timedelta
from typing import IO
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.clips.intake import add_clip, check_room
from lusweb.clips.models import Upload, UploadPart
from lusweb.exams.models import Clip, Exam
from lusweb.storage import files
from lusweb.web.errors import Conflict, Refused

KEPT_FOR = timedelta(days=7)
MOST_UNFINISHED = 300  # for one user
OUT_OF_STEP = "The offset is not this upload's current one."
CHECKSUMS = ("sha1", "sha256", "md5")


class ChecksumMismatch(Refused):
    status = 460


def begin(
    *,
    pk: UUID,
    user: User,
    exam: Exam,
    zone: str,
    length: int,
    replaces: UUID | None = None,
    metadata: str = "",
) -> Upload:
    """Asked twice for one clip id, as when an answer was lost, it gives the same upload."""
    wanted = {"user": user, "exam": exam, "zone": zone, "length": length, "replaces": replaces}
    if clip := Clip.objects.filter(pk=pk).first():
        if (clip.exam_id, clip.size_bytes) != (exam.pk, length):
            raise Conflict("This clip id is already in use.")
        wanted["offset"] = length
    elif not Upload.objects.filter(pk=pk).exists():
        check_room(exam, zone, length)
        unfinished = Upload.objects.filter(user=user, offset__lt=F("length"))
        if unfinished.count() >= MOST_UNFINISHED:
            raise Conflict(f"You have {MOST_UNFINISHED} unfinished uploads. Finish those first.")
    upload, _ = Upload.objects.get_or_create(
        pk=pk, defaults=wanted | {"metadata": metadata, "expires_at": timezone.now() + KEPT_FOR}
    )
    if (upload.user_id, upload.exam_id, upload.length) != (user.pk, exam.pk, length):
        raise Conflict("This clip id is already in use.")
    return settled(upload)


def append(
    upload: Upload, offset: int, body: IO[bytes], checksum: tuple[str, bytes] | None
) -> None:
    if offset != settled(upload).offset:
        raise Conflict(OUT_OF_STEP)
    digest = hashlib.new(checksum[0] if checksum else "sha1")
    with tempfile.SpooledTemporaryFile(2**23, dir=str(settings.SCRATCH)) as part:
        while chunk := body.read(2**20):
            if offset + part.tell() + len(chunk) > upload.length:
                raise Refused("This is more than the upload's stated length.")
            digest.update(chunk)
            part.write(chunk)
        if checksum and digest.digest() != checksum[1]:
            raise ChecksumMismatch("The checksum does not match.")
        if (end := offset + part.tell()) > offset:
            part.seek(0)
            _finish(upload, part) if end == upload.length else _add_part(upload, part, end)


def _add_part(upload: Upload, part: IO[bytes], end: int) -> None:
    row = UploadPart(upload=upload, offset=upload.offset, sha256=files.checksum(part))
    part.seek(0)
    with files.pending(row.name, files.ORIGINALS) as keep:
        files.store(files.ORIGINALS).write(row.name, part)
        with transaction.atomic():
            # A phone that lost its signal may send again while its first request is still running.
            at_offset = Upload.objects.filter(pk=upload.pk, offset=upload.offset)
            if not at_offset.update(offset=end, expires_at=timezone.now() + KEPT_FOR):
                raise Conflict(OUT_OF_STEP)
            row.save()
            keep()
    upload.refresh_from_db()


def _finish(upload: Upload, last: IO[bytes]) -> None:
    """A client drops its copy when told that all has arrived, so the clip must exist first."""
    with tempfile.TemporaryFile(dir=settings.SCRATCH) as whole:
        with suppress(FileNotFoundError):
            for part in upload.parts.order_by("offset"):
                with files.store(files.ORIGINALS).stream(part.name) as file:
                    shutil.copyfileobj(file, whole)
        shutil.copyfileobj(last, whole)
        if whole.tell() == upload.length:
            where = {"exam": upload.exam, "zone": upload.zone, "replaces": upload.replaces}
            add_clip(pk=upload.pk, file=whole, by=upload.user, **where)  # type: ignore[arg-type]
        elif not Clip.objects.filter(pk=upload.pk).exists():
            _drop_parts(upload, offset=0)
            raise Conflict("The part that had arrived is gone. Send this file from its start.")
    _drop_parts(upload, offset=upload.length)


def settled(upload: Upload) -> Upload:
    """Catch up with a clip that was made just before a crash. An empty file is whole at once."""
    has_clip = Clip.objects.filter(pk=upload.pk).exists()
    if has_clip and upload.offset < upload.length:
        _drop_parts(upload, offset=upload.length)
    elif not has_clip and not upload.length:
        _finish(upload, io.BytesIO())
    return upload


@transaction.atomic
def _drop_parts(upload: Upload, *, offset: int) -> None:
    upload.offset = offset
    Upload.objects.filter(pk=upload.pk).update(offset=offset)
    for part in upload.parts.all():
        files.dispose(part.name, files.ORIGINALS)
    upload.parts.all().delete()


@transaction.atomic
def discard(upload: Upload) -> None:
    _drop_parts(upload, offset=0)
    upload.delete()


def expire_uploads() -> None:
    for upload in Upload.objects.filter(expires_at__lt=timezone.now()):
        discard(upload)
