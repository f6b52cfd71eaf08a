"""How long files are kept."""

import shutil
from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import storages
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from inference.outputs import CLIP
from lusweb.analysis.models import Run, Upload
from lusweb.audit.log import record
from lusweb.core import files
from lusweb.exams.models import Clip, Exam

ORIGINALS_KEPT_FOR = timedelta(days=30)
SETTLED_AFTER = timedelta(days=2)  # A younger file's row may still be on its way.


def best_source(clip: Clip) -> AbstractContextManager[Path]:
    """The original, or after it has expired, the anonymised clip."""
    if clip.has_original:
        return files.on_disk(clip.original_name, storages["originals"])
    return files.on_disk(f"{clip.runs.get(is_current=True).folder}/{CLIP}")


def remove_unrepaired(clip: Clip) -> None:
    """Pictures from before a repair may show what the repair was to hide."""
    if clip.repaired_at:
        for run in clip.runs.filter(is_current=False, created_at__lt=clip.repaired_at):
            files.delete_folder(f"runs/{run.pk}")


def past_their_time() -> QuerySet[Clip]:
    limit = timezone.now() - ORIGINALS_KEPT_FOR
    imported = Q(exam__kind=Exam.Kind.ARCHIVE)
    old = Clip.objects.filter(has_original=True, created_at__lt=limit)
    return old.filter(imported | Q(exam__signed_at__lt=limit) | Q(exam__signed_at=None))


def expire_originals() -> None:
    """Never while a clip is held, failed, unread or being run again."""
    runs = Run.objects.filter(clip=OuterRef("pk"))
    is_read = Q(exam__waiting_since=None)
    is_idle = ~Exists(runs.filter(state__in=[Run.State.QUEUED, Run.State.RUNNING]))
    due = past_their_time().filter(is_read, is_idle, Exists(runs.filter(is_current=True)), hold="")
    for clip in list(due.select_related("exam")[:5000]):
        with transaction.atomic():
            clip.exam.lock()
            if not due.filter(pk=clip.pk).update(has_original=False):
                continue
            record(None, "original.deleted", clip)
        storages["originals"].delete(clip.original_name)


def remove_orphans() -> None:
    """Delete what crashed work left behind. Originals are left to `expire_originals`."""
    settled = timezone.now() - SETTLED_AFTER
    for run in Run.objects.filter(
        Q(attempt__gt=1) | Q(state=Run.State.FAILED), lease_until__gt=settled
    ):
        for attempt in range(1, run.attempt + (run.state == Run.State.FAILED)):
            files.delete_folder(f"runs/{run.pk}/{attempt}")
    for path in [*settings.SCRATCH.iterdir(), *settings.UPLOADS.iterdir()]:
        with suppress(FileNotFoundError):
            is_old = path.stat().st_mtime < settled.timestamp()
            if is_old and not _is_upload(path):
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _is_upload(path: Path) -> bool:
    return path.parent == settings.UPLOADS and Upload.objects.filter(pk=path.name).exists()
