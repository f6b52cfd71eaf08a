"""Writing to the audit log. Details are ids and codes, never patient data."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from lusweb.audit.models import Event

ONE_VIEWING = timedelta(minutes=5)
Detail = UUID | str | int | bool | None


def record(actor: Any, action: str, subject: Any, **detail: Detail) -> None:
    """`actor` is a user, or None for the system. `subject` is a row with a `service_id`."""
    _write(subject.service_id, actor, action, subject, detail)


def record_account(user: Any, action: str, **detail: Detail) -> None:
    """What happens to an account concerns each of its services."""
    for service_id in user.services():
        _write(service_id, user, action, user, detail)


def record_view(actor: Any, action: str, subject: Any) -> None:
    """A live page fetches its subject again at every change; that is one viewing, not many."""
    if not _is_recent(actor, action, subject):
        record(actor, action, subject)


def record_opening(request: Any, subject: Any) -> None:
    """A page that fetches ahead says so. That is on record too, but nobody has looked yet."""
    how = "prefetched" if request.headers.get("X-Prefetch") else "viewed"
    record_view(request.user, f"{subject._meta.model_name}.{how}", subject)


def record_listing(user: Any, action: str) -> None:
    """The viewing of a list of many patients."""
    if not _is_recent(user, action, user):
        record_account(user, action)


def _is_recent(actor: Any, action: str, subject: Any) -> bool:
    lately = Event.objects.filter(subject_id=str(subject.pk), at__gt=timezone.now() - ONE_VIEWING)
    return lately.filter(actor=actor.get_username(), action=action).exists()


def _write(
    service_id: UUID, actor: Any, action: str, subject: Any, detail: dict[str, Detail]
) -> None:
    Event.objects.create(
        service_id=service_id,
        actor=actor.get_username() if actor else "system",
        action=action,
        subject_type=subject._meta.model_name,
        subject_id=str(subject.pk),
        detail={k: str(v) if isinstance(v, UUID) else v for k, v in detail.items()},
    )
