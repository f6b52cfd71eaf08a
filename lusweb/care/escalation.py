"""Chasing an urgent finding that no nurse has acknowledged. The mail says nothing of the patient."""

import logging

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from lusweb.accounts.models import Role
from lusweb.audit.log import record
from lusweb.care.instructions import ESCALATE_AFTER, unanswered_urgent
from lusweb.reports.models import Notice

SUBJECT = "lusweb: an urgent finding has not been acknowledged"
log = logging.getLogger(__name__)


def escalate_unanswered() -> None:
    """Mail the nurse, the physician and the admins."""
    if not settings.EMAIL_HOST:
        return
    limit = timezone.now() - ESCALATE_AFTER
    urgent = unanswered_urgent().filter(created_at__lt=limit)
    for notice in urgent.filter(Q(escalated_at=None) | Q(escalated_at__lt=limit)):
        # Marked only once sent, so that a failure is tried again.
        if _mail(notice):
            with transaction.atomic():
                notice.exam.touch()
                Notice.objects.filter(pk=notice.pk).update(escalated_at=timezone.now())
                record(None, "notice.escalated", notice)


def _mail(notice: Notice) -> int:
    """One mail each, so that an address that is refused costs nobody else theirs."""
    concerned = Q(role=Role.ADMIN) | Q(user__in=[notice.author_id, notice.exam.operator_id])
    members = notice.exam.service.memberships.filter(concerned).exclude(user__email="")
    body = (
        "A physician has sent an urgent finding, and no nurse has acknowledged it.\n"
        f"Sign in to see it, and reach the nurse by phone: {settings.PUBLIC_URL}/\n"
    )
    sent = 0
    for user_id, address in set(members.values_list("user_id", "user__email")):
        try:
            sent += send_mail(SUBJECT, body, None, [address])
        except (OSError, ValueError) as error:
            log.error("The mail to user %s was not sent: %s", user_id, type(error).__name__)
    return sent
