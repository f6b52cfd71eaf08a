"""The one act by which signs that were not assessed become normal."""

from uuid import UUID

from django.db import transaction

from lusweb.accounts.models import User
from lusweb.analysis.status import clip_statuses
from lusweb.exams.models import Exam
from lusweb.reading.answers import FINDINGS, save_answer
from lusweb.reports.proposal import Proposal


@transaction.atomic
def mark_rest_normal(
    *, exam: Exam, physician: User, revision: int, answers: list[UUID] | None = None
) -> None:
    """Each sign that she has not assessed, on the clips that she has read and left no flag on."""
    exam.lock()
    proposal = Proposal(exam, physician, clip_statuses(physician, exam))
    proposal.check_seen(revision, answers)
    for answer, normal in proposal.lacking_signs.items():
        findings = {name: getattr(answer, name) for name in FINDINGS}
        findings |= normal
        save_answer(clip=answer.clip, reader=physician, seconds=answer.seconds, **findings)
