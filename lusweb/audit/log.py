from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from lusweb.audit.models import Event

ONE_VIEWING = timedelta(minutes=5)


def record(actor: Any, action: str, subject: Any, **detail: UUID | str | int | bool | None) -> None:
    """`actor` is a user, or None for the system. `subject` is a row with a `service_id`."""
    Event.objects.create(
        service_id=subject.service_id,
        actor=actor.get_username() if actor else "system",
        action=action,
        subject_type=subject._meta.model_name,
        subject_id=str(subject.pk),
        detail={k: str(v) if isinstance(v, UUID) else v for k, v in detail.items()},
    )


def record_view(actor: Any, action: str, subject: Any) -> None:
    """A live page fetches its subject again at every change; that is one viewing, not many."""
    lately = Event.objects.filter(subject_id=str(subject.pk), at__gt=timezone.now() - ONE_VIEWING)
    if not lately.filter(actor=actor.get_username(), action=action).exists():
        record(actor, action, subject)
