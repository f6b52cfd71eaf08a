from datetime import date, datetime, time, timedelta
from uuid import UUID

from django.utils import timezone

from lusweb.audit.models import Event

PAGE = 100


def search_events(
    service_id: UUID,
    *,
    actor: str = "",
    action: str = "",
    subject: str = "",
    day: date | None = None,
    before: int | None = None,
) -> list[Event]:
    """Newest first. An `action` with no dot, such as "export", takes all of that kind."""
    exact = {"actor": actor, "subject_id": subject.lower(), "id__lt": before}
    exact["action" if "." in action else "action__startswith"] = action.lower()
    events = Event.objects.filter(service_id=service_id, **{k: v for k, v in exact.items() if v})
    if day:
        start = timezone.make_aware(datetime.combine(day, time()))
        events = events.filter(at__gte=start, at__lt=start + timedelta(days=1))
    return list(events.order_by("-id")[:PAGE])
