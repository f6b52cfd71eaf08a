"""Resumable uploads. The row's offset counts only bytes that are safely on disk."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import IO
from uuid import UUID

from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.analysis.intake import add_clip, check_room
from lusweb.analysis.models import Upload
from lusweb.core.errors import Conflict, Refused
from lusweb.exams.models import Clip, Exam

KEPT_FOR = timedelta(days=7)
MOST_UNFINISHED = 300  # for one user
CHECKSUMS = ("sha1", "sha256", "md5")


class ChecksumMismatch(Refused):
    status = 460


def begin(*, pk: UUID, user: User, exam: Exam, zone: str, length: int, is_retake: bool) -> Upload:
    """Asked twice for one clip id, as when an answer was lost, it gives the same upload."""
    wanted = {"user": user, "exam": exam, "zone": zone, "length": length, "is_retake": is_retake}
    if clip := Clip.objects.filter(pk=pk).first():
        if (clip.exam_id, clip.size_bytes) != (exam.pk, length):
            raise Conflict("This clip id is already in use.")
        wanted["offset"] = length
    elif not Upload.objects.filter(pk=pk).exists():
        check_room(exam, zone, length)
        unfinished = Upload.objects.filter(user=user).exclude(pk__in=Clip.objects.values("pk"))
        if unfinished.count() >= MOST_UNFINISHED:
            raise Conflict(f"You have {MOST_UNFINISHED} unfinished uploads. Finish those first.")
    upload, _ = Upload.objects.get_or_create(
        pk=pk, defaults=wanted | {"expires_at": timezone.now() + KEPT_FOR}
    )
    if (upload.user_id, upload.exam_id, upload.length) != (user.pk, exam.pk, length):
        raise Conflict("This clip id is already in use.")
    return settled(upload)


def append(
    upload: Upload, offset: int, body: IO[bytes], checksum: tuple[str, bytes] | None
) -> None:
    if upload.offset == upload.length == offset:
        settled(upload)
        return
    with _held(upload) as part:
        if offset != upload.offset:
            raise Conflict("The offset is not where this upload stands.")
        part.truncate(offset)  # A crash may have left bytes that were never counted.
        digest = hashlib.new(checksum[0] if checksum else "sha1")
        while chunk := body.read(2**20):
            offset += len(chunk)
            if offset > upload.length:
                raise Refused("This is more than the upload's stated length.")
            digest.update(chunk)
            part.write(chunk)
        if checksum and digest.digest() != checksum[1]:
            raise ChecksumMismatch("The checksum does not match.")
        part.flush()
        os.fsync(part.fileno())
        upload.offset, upload.expires_at = offset, timezone.now() + KEPT_FOR
        upload.save(update_fields=["offset", "expires_at"])
    settled(upload)


def settled(upload: Upload) -> Upload:
    """A client drops its copy when told that all has arrived, so by then the clip must exist."""
    if upload.offset == upload.length:
        with _held(upload) as part:
            if not Clip.objects.filter(pk=upload.pk).exists():
                add_clip(
                    exam=upload.exam,
                    zone=upload.zone,
                    file=part,
                    by=upload.user,
                    is_retake=upload.is_retake,
                    pk=upload.pk,
                )
            upload.path.unlink(missing_ok=True)
    return upload


def discard(upload: Upload) -> None:
    upload.path.unlink(missing_ok=True)
    upload.delete()


def expire_uploads() -> None:
    for upload in Upload.objects.filter(expires_at__lt=timezone.now()):
        discard(settled(upload))


@contextmanager
def _held(upload: Upload) -> Iterator[IO[bytes]]:
    """A phone that lost its signal may send again while its first request is still running."""
    with upload.path.open("a+b") as part:
        fcntl.flock(part, fcntl.LOCK_EX)
        upload.refresh_from_db()
        is_short = os.fstat(part.fileno()).st_size < upload.offset
        if is_short and not Clip.objects.filter(pk=upload.pk).exists():
            Upload.objects.filter(pk=upload.pk).update(offset=0)
            raise Conflict("The part that had arrived is gone. Send this file from its start.")
        yield part
