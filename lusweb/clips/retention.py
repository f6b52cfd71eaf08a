"""How long files are kept."""

from contextlib import AbstractContextManager
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from lusweb.audit.log import record
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam
from lusweb.storage import files

ORIGINALS_KEPT_FOR = timedelta(days=30)


def best_source(clip: Clip) -> AbstractContextManager[Path]:
    """The original, or after it has expired, the anonymised clip."""
    if clip.has_original:
        return files.store(files.ORIGINALS).on_disk(clip.original_name)
    return files.store().on_disk(clip.anonymised.video)


def remove_unrepaired(run: Run) -> None:
    """What was made before this run's picture may show what its repair was to hide."""
    earlier = run.clip.runs.filter(state=Run.State.DONE).exclude(pk=run.pk)
    for each in earlier:
        files.dispose(f"runs/{each.pk}")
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
    due = past_their_time().filter(is_read, is_idle, anonymised__isnull=False, hold="")
    for clip in list(due.select_related("exam")[:5000]):
        with transaction.atomic():
            clip.exam.lock()
            if due.filter(pk=clip.pk).update(original_name=""):
                files.dispose(clip.original_name, files.ORIGINALS)
                record(None, "original.deleted", clip)
