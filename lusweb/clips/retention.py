"""How long files are kept."""

from contextlib import AbstractContextManager
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from inference.outputs import CLIP
from lusweb.audit.log import record
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam
from lusweb.storage import files

ORIGINALS_KEPT_FOR = timedelta(days=30)


def best_source(clip: Clip) -> AbstractContextManager[Path]:
    """The original, or after it has expired, the anonymised clip."""
    if clip.has_original:
        return files.store(files.ORIGINALS).on_disk(clip.original_name)
    return files.store().on_disk(f"{clip.runs.get(is_current=True).folder}/{CLIP}")


def remove_unrepaired(clip: Clip) -> None:
    """Pictures from before a repair may show what the repair was to hide."""
    if clip.repaired_at:
        earlier = clip.runs.filter(is_current=False, created_at__lt=clip.repaired_at)
        for run in earlier.exclude(checksums={}):
            files.dispose(f"runs/{run.pk}")
        earlier.update(checksums={})


def past_their_time() -> QuerySet[Clip]:
    limit = timezone.now() - ORIGINALS_KEPT_FOR
    imported = Q(exam__kind=Exam.Kind.ARCHIVE)
    old = Clip.objects.filter(~Q(original_name=""), created_at__lt=limit)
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
            if due.filter(pk=clip.pk).update(original_name=""):
                files.dispose(clip.original_name, files.ORIGINALS)
                record(None, "original.deleted", clip)
