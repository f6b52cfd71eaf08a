"""The only two ways to correct a signed report: an addendum, or marking it as entered in error."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.analysis.retakes import settle_retakes
from lusweb.analysis.status import clip_statuses
from lusweb.audit.log import record
from lusweb.exams.waiting import revise_exam
from lusweb.reading.drafts import locked_for_signing, save_draft
from lusweb.reading.models import Answer, Draft
from lusweb.reading.serializers import NEXT_SCAN
from lusweb.reports.models import Addendum, Notice, Report, UnseenAddendum
from lusweb.reports.next_scan import ordered_scan
from lusweb.reports.notices import tell_of_report
from lusweb.reports.proposal import Proposal
from lusweb.reports.signed import amended_content, reports_in_force
from lusweb.signing.following import follow_signature
from lusweb.signing.reports import SIGNED_TWICE, put_in_force
from lusweb.web.errors import Conflict, Refused


def add_addendum(
    *,
    report: Report,
    author: User,
    revision: int,
    text: str,
    answers: list[UUID] | None = None,
    version: int | None = None,
    **fields: Any,
) -> Addendum:
    with locked_for_signing(exam := report.exam):
        if revision != exam.revision and _repeats_last(report, author, text=text, **fields):
            raise Conflict(SIGNED_TWICE)
        # First, so that a refusal loses no typing.
        draft = save_draft(exam, author, version, impression=text, **fields)
        return _sign(report, draft, revision, answers)


def _repeats_last(
    report: Report, author: User, plan: str = "", comparison: str = "", **fields: Any
) -> bool:
    """As after a double click: all of it has been signed, or kept for the next report."""
    last = report.addenda.last()
    if last is None or last.author != author:
        return False
    new_words = _new_words(amended_content(report), plan=plan, comparison=comparison)
    kept = report.exam.drafts.filter(physician=author, **new_words)
    order = {name: fields.pop(name) for name in NEXT_SCAN if name in fields}
    is_same = all(getattr(last, name) == value for name, value in fields.items())
    if order.get("next_scan_in_days") is not None and not last.entered_in_error:
        is_same &= ordered_scan(Draft(exam=report.exam, **order)) == last.content.get("next_scan")
    return is_same and (not new_words or (last.entered_in_error and kept.exists()))


@transaction.atomic
def _sign(report: Report, draft: Draft, revision: int, answers: list[UUID] | None) -> Addendum:
    exam, author = report.exam, draft.physician
    if not reports_in_force().filter(pk=report.pk).exists():
        raise Conflict("This report has been marked as entered in error. Your text is kept.")
    proposal = Proposal(exam, author, clip_statuses(author, exam))
    proposal.check_seen(revision, answers)
    before = amended_content(report)
    new_words = _new_words(before, plan=draft.plan, comparison=draft.comparison)
    addendum = Addendum(
        report=report,
        author=author,
        author_name=str(author),
        text=draft.impression,
        urgent=draft.urgent,
        entered_in_error=draft.entered_in_error,
    )
    draft.delete()
    if addendum.entered_in_error:
        _withdraw(addendum, urgent=addendum.urgent or before["urgent"])
        order = {name: getattr(draft, name) for name in NEXT_SCAN}
        kept = new_words | {name: each for name, each in order.items() if each not in (None, "")}
        if kept:  # They belong to the report that is to take its place.
            save_draft(exam, author, None, **kept)
    else:
        if next_scan := ordered_scan(draft):  # With none, the order in force stays.
            addendum.content = {"next_scan": next_scan}
        _amend(addendum, proposal, **new_words)
    signers = {report.signer_id, *report.addenda.values_list("author_id", flat=True)}
    UnseenAddendum.objects.bulk_create(
        UnseenAddendum(addendum=addendum, physician_id=pk) for pk in signers - {author.pk}
    )
    follow_signature(report, addendum, author)
    return addendum


def _new_words(in_force: dict[str, Any], **words: str) -> dict[str, str]:
    """One that is blank or unchanged keeps what is in force."""
    return {name: value for name, value in words.items() if value not in ("", in_force[name])}


def _amend(addendum: Addendum, proposal: Proposal, plan: str = "", comparison: str = "") -> None:
    if zones := [answer.clip.zone for answer in proposal.unfinished]:
        raise Refused(f"Your changed answer needs a grade or a view: {', '.join(zones)}.")
    report, author = addendum.report, addendum.author
    corrections = [
        {"author": str(each.author), "reason": each.reason, "changes": each.changes}
        for each in report.exam.corrections.filter(is_reported=False)
    ]
    addendum.plan, addendum.comparison = plan, comparison
    addendum.content |= proposal.findings | {"corrections": corrections}
    addendum.save()
    put_in_force(report, proposal)
    record(author, "report.amended", report)
    words = f"Addendum: {addendum.text}"
    if plan:
        words = f"New plan: {plan}\n{words}"
    part = Notice.Part.PLAN if plan else Notice.Part.ADDENDUM
    tell_of_report(report, author, part, words, urgent=addendum.urgent)


def _withdraw(addendum: Addendum, *, urgent: bool) -> None:
    """The exam is to be read afresh, unless its nurse has asked to withdraw that too."""
    report, exam = addendum.report, addendum.report.exam
    addendum.save()
    Answer.objects.filter(clip__exam=exam).update(is_signed=False)
    exam.clips.update(is_reported=False)
    exam.drafts.update(is_addendum=False, entered_in_error=False)
    settle_retakes(exam)
    is_asked = exam.corrections.filter(withdraws_exam=True, is_reported=False).exists()
    revise_exam(exam, signed_at=None, withdrawn_at=timezone.now() if is_asked else None)
    record(addendum.author, "report.withdrawn", report)
    words = f"The earlier report and plan are withdrawn. {addendum.text}"
    tell_of_report(report, addendum.author, Notice.Part.WITHDRAWAL, words, urgent=urgent)


@transaction.atomic
def mark_seen(addendum: Addendum, physician: User) -> None:
    if addendum.unseen.filter(physician=physician).delete()[0]:
        addendum.report.exam.touch()
        record(physician, "addendum.seen", addendum.report, addendum=addendum.pk)
