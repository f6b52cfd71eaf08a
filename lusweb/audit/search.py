import heapq
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from uuid import UUID

from django.db.models import QuerySet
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
    events = Event.objects.filter(service_id=service_id, **{k: v for k, v in exact.items() if v})
    if day:
        start = timezone.make_aware(datetime.combine(day, time()))
        events = events.filter(at__gte=start, at__lt=start + timedelta(days=1))
    if not action:
        return _newest(events)
    actions = [action.lower()] if "." in action else _actions_of_kind(service_id, action.lower())
    found = (event for each in actions for event in _newest(events.filter(action=each)))
    return heapq.nlargest(PAGE, found, key=lambda event: event.pk)


def _newest(events: QuerySet[Event]) -> list[Event]:
    return list(events.order_by("-id")[:PAGE])


def _actions_of_kind(service_id: UUID, kind: str) -> Iterator[str]:
    """A step in the index for each, where a search by prefix would read the whole log."""
    actions = (
        Event.objects.filter(service_id=service_id)
        .order_by("action")
        .values_list("action", flat=True)
    )
    last = kind
    while (last := actions.filter(action__gt=last).first() or "").startswith(kind):
        yield last
