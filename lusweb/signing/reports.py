"""Signing a report."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from lusweb.accounts.models import User
from lusweb.analysis.status import clip_statuses
from lusweb.audit.log import record
from lusweb.exams.models import Exam
from lusweb.exams.waiting import revise_exam
from lusweb.reading.drafts import locked_for_signing, save_draft
from lusweb.reading.models import Answer, Draft
from lusweb.reports.findings import report_heading
from lusweb.reports.key_frames import choose_key_frames
from lusweb.reports.models import Notice, Report
from lusweb.reports.next_scan import ordered_scan
from lusweb.reports.notices import tell_of_report
from lusweb.reports.proposal import Proposal
from lusweb.reports.signed import reports_in_force
from lusweb.signing.following import follow_signature
from lusweb.web.errors import Conflict, Refused

WORDS = ("comparison", "impression", "plan", "urgent")
SIGNED_TWICE = "You have signed this already."


def sign_report(
    *,
    exam: Exam,
    physician: User,
    revision: int,
    answers: list[UUID] | None = None,
    version: int | None = None,
    **text: Any,
) -> Report:
    with locked_for_signing(exam):
        hers = reports_in_force().filter(exam=exam, signer=physician).first()
        if hers and all(hers.content[name] == text[name] for name in WORDS if name in text):
            raise Conflict(SIGNED_TWICE)
        # First, so that a refusal loses no typing. If a colleague has signed, it is an addendum's.
        draft = save_draft(exam, physician, version, is_addendum=bool(exam.signed_at), **text)
        return _sign(exam, draft, revision, answers)


@transaction.atomic
def _sign(exam: Exam, draft: Draft, revision: int, answers: list[UUID] | None) -> Report:
    exam.refuse_if_withdrawn()
    if exam.signed_at:
        raise Conflict("This exam has been signed already. Your text is kept, for an addendum.")
    physician = draft.physician
    proposal = Proposal(exam, physician, clip_statuses(physician, exam))
    proposal.check_seen(revision, answers)
    if unread := [status.clip.zone for status in proposal.unread if status.anonymised]:
        raise Refused(f"Answer every clip before signing. Still to read: {', '.join(unread)}.")
    if not draft.impression or not draft.plan:
        raise Refused("Write an impression and a plan before signing.")
    words = {name: getattr(draft, name) for name in WORDS} | {"next_scan": ordered_scan(draft)}
    content = report_heading(exam, physician) | proposal.findings | words
    report = Report.objects.create(exam=exam, signer=physician, content=content)
    put_in_force(report, proposal)
    draft.delete()
    record(physician, "report.signed", report, exam=exam.pk)
    tell_of_report(report, physician, Notice.Part.PLAN, draft.plan, urgent=draft.urgent)
    follow_signature(report, None, physician)
    return report


def put_in_force(report: Report, proposal: Proposal) -> None:
    """Mark what a report or an addendum covers. The exam stays listed if that is not all of it."""
    exam, signed = proposal.exam, proposal.answers
    clinical = Answer.objects.filter(clip__exam=exam, source=Answer.Source.CLINICAL)
    # A range of frames is signed with its reader's answer on the whole clip.
    ranges = clinical.exclude(first_frame=None)
    hers = [answer.clip_id for answer in proposal.open_answers if answer.is_complete]
    kept = ranges.filter(
        Q(clip__in=hers, reader=proposal.physician, is_current=True)
        | Q(clip__in={answer.clip_id for answer in signed} - set(hers), is_signed=True)
    )
    in_force = [*(answer.pk for answer in signed), *kept.values_list("pk", flat=True)]
    clinical.filter(is_signed=True).exclude(pk__in=in_force).update(
        is_signed=False, is_current=False
    )
    clinical.filter(pk__in=in_force).update(is_signed=True)

    unread = [status.clip.pk for status in proposal.unread]
    covered = {answer.clip_id for answer in signed}
    covered |= set(exam.clips.to_read().exclude(pk__in=unread).values_list("pk", flat=True))
    exam.clips.exclude(pk__in=covered).update(is_reported=False)
    exam.clips.filter(pk__in=covered).update(is_reported=True)
    exam.corrections.update(is_reported=True)
    choose_key_frames(report, signed)
    revise_exam(exam, signed_at=report.created_at, claimed_by=None, claimed_until=None)
