"""Holding a clip that may show a name, repairing it, and letting it go."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.clips.anonymising import needs_anonymising
from lusweb.clips.intake import queue_run
from lusweb.clips.models import Run
from lusweb.exams.models import Clip
from lusweb.web.errors import Conflict

REPORTED = "Someone who viewed this clip saw an identifier in it."
REPAIRED = "This clip has been repaired. Check the result and confirm it."


@transaction.atomic
def report_identifier(clip: Clip, by: User) -> None:
    """Exports that hold the clip are blocked from this moment, and so are its key frames."""
    _set_hold(clip, REPORTED)
    record(by, "clip.reported", clip)


@transaction.atomic
def repair_clip(clip: Clip, by: User, **repair: Any) -> None:
    _set_hold(clip, REPAIRED, repair=repair, repaired_at=timezone.now())
    queue_run(clip)
    record(by, "clip.repaired", clip)


@transaction.atomic
def confirm_anonymous(clip: Clip, by: User, run: UUID) -> None:
    """`run` is the one whose picture the person checked."""
    clip.exam.lock()
    clip.refresh_from_db()
    # Every run since the picture was made has shown it, whatever became of later ones.
    since = clip.runs.filter(state=Run.State.DONE, created_at__gte=F("clip__anonymised__begun_at"))
    if needs_anonymising(clip) or not since.filter(pk=run).exists():
        raise Conflict("This is not the clip's newest picture. Wait for that, and check it.")
    _set_hold(clip, "")
    record(by, "clip.confirmed", clip, run=run)


def _set_hold(clip: Clip, hold: str, **changes: Any) -> None:
    clip.exam.touch()
    Clip.objects.filter(pk=clip.pk).update(hold=hold, **changes)
