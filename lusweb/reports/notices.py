"""Plans, retake requests and urgent findings, on their way back to the nurse."""

from typing import Any

from django.db import transaction

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.exams.models import Exam
from lusweb.reports.models import Notice, Report
from lusweb.web.errors import Refused


@transaction.atomic
def notify(exam: Exam, author: User, kind: str, text: str, zone: str = "", **more: Any) -> Notice:
    if kind == Notice.Kind.RETAKE and not exam.scan_protocol.zone(zone):
        raise Refused(f"Say which zone of the {exam.scan_protocol.name} protocol to retake.")
    exam.touch()
    notice = exam.notices.create(author=author, kind=kind, zone=zone, text=text, **more)
    record(author, f"notice.{kind}", notice, exam=exam.pk)
    return notice


def tell_of_report(report: Report, author: User, part: str, text: str, *, urgent: bool) -> None:
    kind = Notice.Kind.URGENT if urgent else Notice.Kind.PLAN
    notify(
        report.exam, author, kind, text, report=report, part=part, scanned_at=report.exam.scanned_at
    )
