"""The text of a report or an addendum before it is signed. Nothing typed is lost."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from lusweb.accounts.models import User
from lusweb.audit.log import record, record_view
from lusweb.exams.models import Exam
from lusweb.reading.models import Answer, Draft
from lusweb.web.errors import Conflict, Refused


class StaleDraft(Conflict):
    def __init__(self, draft: Draft | None) -> None:
        super().__init__(
            "Your text has been changed or signed on another page. Nothing was overwritten."
        )
        self.draft = draft


def has_begun_addendum(exam: Exam, physician: User) -> bool:
    return (
        bool(exam.signed_at) and exam.drafts.filter(physician=physician, is_addendum=True).exists()
    )


@contextmanager
def locked_for_signing(exam: Exam) -> Iterator[None]:
    """A transaction with the exam locked, which a refusal does not undo, so its draft stays saved."""
    with transaction.atomic():
        exam.lock()
        try:
            yield
            return
        except Refused as error:
            refusal = error
    raise refusal


@transaction.atomic
def save_draft(exam: Exam, physician: User, version: int | None = None, **fields: Any) -> Draft:
    """`version` is of the draft that this one was typed over, or 0 if there was none."""
    exam.lock()
    stored = exam.drafts.filter(physician=physician).first()
    if stored and all(getattr(stored, name) == value for name, value in fields.items()):
        return stored
    draft = stored or Draft(exam=exam, physician=physician, version=0)
    if version not in (None, draft.version):
        raise StaleDraft(stored)
    for name, value in fields.items():
        setattr(draft, name, value)
    # By the clock, so that a draft begun after this one is signed cannot be taken for it.
    draft.version = max(draft.version + 1, time.time_ns() // 10**6)
    draft.save()
    if stored is None:
        exam.touch()  # Colleagues on this exam learn that she is writing.
    record_view(physician, "draft.saved", exam)
    return draft


@transaction.atomic
def discard_draft(exam: Exam, physician: User) -> None:
    """Her answers on signed clips go back to what was signed."""
    exam.lock()
    exam.drafts.filter(physician=physician).delete()
    own = Answer.objects.filter(reader=physician, source=Answer.Source.CLINICAL)
    on_signed_clips = own.filter(clip__exam=exam, clip__is_reported=True)
    on_signed_clips.filter(is_signed=False).update(is_current=False)
    on_signed_clips.filter(is_signed=True).update(is_current=True)
    exam.touch()
    record(physician, "draft.discarded", exam)
