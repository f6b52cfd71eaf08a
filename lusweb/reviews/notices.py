"""Plans, retake requests and urgent findings, on their way back to the nurse."""

from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from lusweb.accounts.models import Role, User
from lusweb.audit.log import record
from lusweb.core.errors import Refused
from lusweb.exams.models import Exam
from lusweb.reviews.models import Notice

ESCALATE_AFTER = timedelta(minutes=15)  # and again, each time that this much more has passed
SUBJECT = "lusweb: an urgent finding has not been acknowledged"


def open_notices() -> QuerySet[Notice]:
    return Notice.objects.filter(acknowledged_at=None).select_related("exam__patient", "author")


@transaction.atomic
def notify(exam: Exam, author: User, kind: str, text: str, zone: str = "") -> Notice:
    if kind == Notice.Kind.RETAKE and not exam.scan_protocol.zone(zone):
        raise Refused(f"Say which zone of the {exam.scan_protocol.name} protocol to retake.")
    exam.touch()
    notice = Notice.objects.create(exam=exam, author=author, kind=kind, zone=zone, text=text)
    record(author, f"notice.{kind}", notice, exam=exam.pk)
    return notice


@transaction.atomic
def acknowledge(notice: Notice, nurse: User) -> None:
    notice.exam.touch()
    if (
        open_notices()
        .filter(pk=notice.pk)
        .update(acknowledged_by=nurse, acknowledged_at=timezone.now())
    ):
        record(nurse, "notice.acknowledged", notice)


def escalate_unanswered() -> None:
    """Mail the nurse, the physician and the admins. The mail says nothing of the patient."""
    if not settings.EMAIL_HOST:
        return
    limit = timezone.now() - ESCALATE_AFTER
    urgent = open_notices().filter(kind=Notice.Kind.URGENT, created_at__lt=limit)
    for notice in urgent.filter(Q(escalated_at=None) | Q(escalated_at__lt=limit)):
        concerned = Q(role=Role.ADMIN) | Q(user__in=[notice.author_id, notice.exam.operator_id])
        members = notice.exam.service.memberships.filter(concerned).exclude(user__email="")
        body = (
            "A physician has sent an urgent finding, and no nurse has acknowledged it.\n"
            f"Sign in to see it, and reach the nurse by phone: {settings.PUBLIC_URL}/\n"
        )
        # Marked only once sent, so that a failure is tried again.
        if send_mail(SUBJECT, body, None, list(members.values_list("user__email", flat=True))):
            with transaction.atomic():
                notice.exam.touch()
                Notice.objects.filter(pk=notice.pk).update(escalated_at=timezone.now())
                record(None, "notice.escalated", notice)
