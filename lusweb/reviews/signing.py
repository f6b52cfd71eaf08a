"""Signing a report, and the only two ways to correct one."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.analysis.models import Run
from lusweb.analysis.status import clip_statuses
from lusweb.audit.log import record, record_view
from lusweb.core import files
from lusweb.core.errors import Conflict, Refused
from lusweb.exams.models import Exam
from lusweb.reviews.findings import report_content
from lusweb.reviews.key_frames import capture_key_frames, store_key_frames
from lusweb.reviews.models import Addendum, Answer, Draft, Notice, Report
from lusweb.reviews.notices import notify

STALE = (
    "This exam has changed since you opened it. Look at what is new, then sign. Your text is kept."
)


def standing_reports() -> QuerySet[Report]:
    return Report.objects.exclude(addenda__entered_in_error=True)


def own_answers(exam: Exam, physician: User) -> list[Answer]:
    whole = Answer.objects.filter(is_current=True, first_frame=None, source=Answer.Source.CLINICAL)
    mine = whole.filter(clip__exam=exam, clip__superseded_by=None, reader=physician)
    return list(mine.select_related("clip", "shown").order_by("clip__created_at"))


def save_draft(exam: Exam, physician: User, **text: Any) -> Draft:
    record_view(physician, "draft.saved", exam)
    return Draft.objects.update_or_create(exam=exam, physician=physician, defaults=text)[0]


def sign_report(
    *, exam: Exam, physician: User, revision: int, answers: list[UUID] | None = None, **text: Any
) -> Report:
    """`revision` and `answers` are what the physician's page showed."""
    draft = save_draft(exam, physician, **text)  # First, so that a refusal loses no typing.
    pictures = capture_key_frames(own_answers(exam, physician))  # Slow, so outside the lock.
    report = Report(exam=exam, signer=physician)
    with files.pending(report.folder) as keep, transaction.atomic():
        exam.lock()
        if standing_reports().filter(exam=exam).exists():
            raise Conflict("This exam has been signed already. Your text is kept, for an addendum.")
        read = own_answers(exam, physician)
        other_answers = answers is not None and set(answers) != {each.pk for each in read}
        if revision != exam.revision or other_answers:
            raise Conflict(STALE)
        statuses = clip_statuses(physician, exam)
        answered = {answer.clip_id for answer in read if answer.is_complete}
        ready = [s.clip for s in statuses if s.shown and not s.clip.superseded_by_id]
        if unread := [clip.zone for clip in ready if clip.pk not in answered]:
            raise Refused(f"Answer every clip before signing. Still to read: {', '.join(unread)}.")
        if not draft.impression or not draft.plan:
            raise Refused("Write an impression and a plan before signing.")
        words = {
            name: getattr(draft, name) for name in ("comparison", "impression", "plan", "urgent")
        }
        report.content = report_content(exam, physician, statuses, read, **words)
        report.save(force_insert=True)
        store_key_frames(report, pictures)
        keep()
        _close(exam, signed_at=report.created_at)
        draft.delete()
        record(physician, "report.signed", report, exam=exam.pk)
        notify(
            exam, physician, Notice.Kind.URGENT if draft.urgent else Notice.Kind.PLAN, draft.plan
        )
    return report


@transaction.atomic
def add_addendum(
    *, report: Report, author: User, revision: int, text: str, entered_in_error: bool
) -> Addendum:
    (exam := report.exam).lock()
    if not standing_reports().filter(pk=report.pk).exists():
        raise Conflict("This report has been marked as entered in error.")
    if revision != exam.revision:
        raise Conflict(STALE)
    addendum = report.addenda.create(
        author=author, author_name=str(author), text=text, entered_in_error=entered_in_error
    )
    if entered_in_error:
        exam.touch(revise=True, signed_at=None, waiting_since=timezone.now())
        # Its plan must not be acted on. What takes its place is just as urgent.
        withdrawn = exam.notices.exclude(kind=Notice.Kind.RETAKE).filter(acknowledged_at=None)
        is_urgent = withdrawn.filter(kind=Notice.Kind.URGENT).exists()
        withdrawn.delete()
        kind = Notice.Kind.URGENT if is_urgent else Notice.Kind.PLAN
        notify(exam, author, kind, f"The earlier report and plan are withdrawn. {text}")
    else:
        _close(exam)
        notify(exam, author, Notice.Kind.PLAN, f"Addendum: {text}")
    record(author, "report.withdrawn" if entered_in_error else "report.amended", report)
    return addendum


def _close(exam: Exam, **changes: Any) -> None:
    """An exam with a clip still in the pipeline stays on the worklist, or nobody would read it."""
    pending = Run.objects.filter(clip__exam=exam, state__in=[Run.State.QUEUED, Run.State.RUNNING])
    waiting_since = exam.waiting_since if pending.exists() else None
    exam.touch(
        revise=True, waiting_since=waiting_since, claimed_by=None, claimed_until=None, **changes
    )
