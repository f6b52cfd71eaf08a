"""Recording what a reader says of a clip."""

from typing import Any
from uuid import UUID

from django.db import transaction

from lusweb.accounts.models import User
from lusweb.analysis.models import Prediction, Unblinding
from lusweb.analysis.visibility import may_see_predictions
from lusweb.audit.log import record
from lusweb.core.errors import Conflict, Refused
from lusweb.exams.models import Clip
from lusweb.reviews.models import Answer


@transaction.atomic
def save_answer(
    *,
    clip: Clip,
    reader: User,
    shown: UUID | None = None,
    source: str = Answer.Source.CLINICAL,
    **findings: Any,
) -> Answer:
    """`shown` is the prediction that was on the reader's screen, if one was."""
    clip.exam.lock()
    run = clip.runs.filter(is_current=True).first()
    if run is None:
        raise Conflict("This clip is not ready to be read.")
    if (findings.get("last_frame") or 0) >= run.facts["frames"]:
        raise Refused(f"This clip has only {run.facts['frames']} frames.")
    blind = not may_see_predictions(reader, clip.exam)(clip)
    if shown and (blind or not Prediction.objects.filter(pk=shown, run__clip=clip).exists()):
        raise Refused("That prediction was not shown to you for this clip.")
    answer = Answer(
        clip=clip, reader=reader, source=source, shown_id=shown, blind=blind, **findings
    )
    # A sprint may withhold a result that this reader has seen before, which is not blind.
    answer.blind &= not clip.answers.filter(reader=reader, blind=False).exists()
    answer.against_id = shown or run.prediction.pk
    if answer.first_frame is None:
        clip.answers.filter(reader=reader, source=source, first_frame=None).update(is_current=False)
        if answer.is_complete and clip.exam.blind:
            Unblinding.objects.get_or_create(clip=clip, reader=reader)
    answer.save()
    record(reader, "answer.saved", answer, clip=clip.pk)
    return answer


@transaction.atomic
def withdraw_answer(answer: Answer) -> None:
    """It stays on record, and no longer counts."""
    Answer.objects.filter(pk=answer.pk).update(is_current=False)
    record(answer.reader, "answer.withdrawn", answer)
