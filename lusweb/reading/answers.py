"""Recording what a reader says of a clip."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from lusweb.accounts.models import User
from lusweb.analysis.models import Unblinding
from lusweb.analysis.retakes import settle_retakes
from lusweb.analysis.visibility import could_see_as_admin, may_see_predictions
from lusweb.audit.log import record
from lusweb.clips.models import Run
from lusweb.exams.models import Clip
from lusweb.exams.waiting import revise_exam
from lusweb.reading.drafts import has_begun_addendum
from lusweb.reading.marks import check_frame, checked_marks
from lusweb.reading.models import Answer
from lusweb.reading.signs import DETAILS, SIGNS
from lusweb.web.errors import Conflict, Refused

FINDINGS = [
    "view",
    "grade",
    "unreadable",
    "wrong_zone",
    "b_line_count",
    "heatmap_plausible",
    "comment",
    *SIGNS,
    *DETAILS,
    "key_frame",
    "marks",
]


@transaction.atomic
def save_answer(
    *,
    clip: Clip,
    reader: User,
    shown: UUID | None = None,
    source: str = Answer.Source.CLINICAL,
    **findings: Any,
) -> Answer:
    """`shown` is the run whose predictions were on the reader's screen, if any were."""
    clip.exam.lock()
    if source == Answer.Source.CLINICAL:
        _check_is_open(clip, reader)
    run = clip.runs.filter(is_current=True).first()
    if run is None:
        raise Conflict("This clip is not ready to be read.")
    check_frame(clip, findings.get("last_frame"))
    check_frame(clip, findings.get("key_frame"))
    findings["marks"] = checked_marks(clip, findings.get("marks", []))
    blind = not may_see_predictions(reader, clip.exam)(clip)
    if shown and (blind or not clip.runs.filter(pk=shown, state=Run.State.DONE).exists()):
        raise Refused("That prediction was not shown to you for this clip.")
    answer = Answer(
        clip=clip, reader=reader, source=source, shown_id=shown, blind=blind, **findings
    )
    # A sprint may withhold a result that this reader has seen before, which is not blind.
    # Even a blind answer in her report ended by showing it to her.
    seen = clip.answers.filter(Q(blind=False) | ~Q(source=source), reader=reader)
    answer.blind &= not seen.exists()
    answer.blind = answer.blind and not could_see_as_admin(reader, clip)
    answer.against_id = shown or run.pk
    if answer.first_frame is None:
        earlier = clip.answers.filter(
            reader=reader, source=source, first_frame=None, is_current=True
        )
        # A comment or a sign added later is no second opinion on the grade.
        if (last := earlier.first()) and last.is_complete and last.label == answer.label:
            answer.blind = last.blind
            answer.shown_id = last.shown_id
            answer.against_id = last.against_id
        earlier.update(is_current=False)
        if answer.is_complete and clip.exam.blind:
            Unblinding.objects.get_or_create(clip=clip, reader=reader)
    answer.save()
    is_rejected_retake = clip.replaces_id and not answer.is_counted
    if source == Answer.Source.CLINICAL and is_rejected_retake and settle_retakes(clip.exam):
        revise_exam(clip.exam)
    record(reader, "answer.saved", answer, clip=clip.pk)
    return answer


@transaction.atomic
def withdraw_answer(answer: Answer) -> None:
    """It stays on record, and no longer counts."""
    answer.clip.exam.lock()
    if answer.source == Answer.Source.CLINICAL:
        _check_is_open(answer.clip, answer.reader)
    Answer.objects.filter(pk=answer.pk).update(is_current=False)
    record(answer.reader, "answer.withdrawn", answer)


def _check_is_open(clip: Clip, reader: User) -> None:
    clip.exam.refuse_if_withdrawn()
    is_signed = Clip.objects.filter(pk=clip.pk, is_reported=True).exists()
    if is_signed and not has_begun_addendum(clip.exam, reader):
        raise Conflict("This clip's answer has been signed. Begin an addendum to change it.")
