"""The scan that a signature orders, as it is signed."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from lusweb.accounts.models import Role, User
from lusweb.exams.protocols import PROTOCOLS
from lusweb.reading.models import Draft
from lusweb.web.errors import Refused


def nurses_of(service_id: UUID) -> QuerySet[User]:
    nurses = User.objects.filter(memberships__service=service_id, memberships__role=Role.NURSE)
    return nurses.filter(is_active=True).order_by("name")


def ordered_scan(draft: Draft) -> dict[str, Any] | None:
    if draft.next_scan_in_days is None:
        if draft.next_scan_note or draft.next_scan_nurse:
            raise Refused("Say in how many days the next scan is due, or clear its note and nurse.")
        return None
    nurse = nurses_of(draft.exam.service_id).filter(pk=draft.next_scan_nurse or 0).first()
    if draft.next_scan_nurse and nurse is None:
        raise Refused("The next scan can be given only to a nurse of this service.")
    return {
        "in_days": draft.next_scan_in_days,
        "due": (timezone.localdate() + timedelta(days=draft.next_scan_in_days)).isoformat(),
        "protocol": draft.next_scan_protocol or draft.exam.protocol,
        "note": draft.next_scan_note,
        "nurse": nurse and str(nurse.pk),
        "nurse_name": str(nurse or ""),
    }


def order_in_words(order: dict[str, Any] | None) -> str:
    if order is None:
        return ""
    by = order["nurse_name"] and f", by {order['nurse_name']}"
    when = f"Due {order['due']}, {PROTOCOLS[order['protocol']].name} protocol{by}."
    return "\n".join(filter(None, (when, order["note"])))
