import heapq
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from lusweb.audit.models import Event

PAGE = 100
SHORT_ID = 8  # the letters of an id that the page shows


def search_events(
    service_id: UUID,
    *,
    actor: str = "",
    action: str = "",
    subject: str = "",
    among: set[str] | None = None,
    hidden: Q | None = None,
    day: date | None = None,
    before: int | None = None,
) -> list[Event]:
    """Newest first. An `action` with no dot, such as "export", takes all of that kind.

    `subject` is an id, or its start, with or without its kind: "clip 1a2b3c4d". `among` are whole ids.
    """
    exact = {"actor": actor, "id__lt": before}
    events = Event.objects.filter(service_id=service_id, **{k: v for k, v in exact.items() if v})
    if subject.strip():
        events = events.filter(pk__in=_of_subject(subject))
    if among is not None:
        events = events.filter(pk__in=Event.objects.filter(subject_id__in=among))
    if hidden:
        events = events.exclude(hidden)
    if day:
        start = timezone.make_aware(datetime.combine(day, time()))
        events = events.filter(at__gte=start, at__lt=start + timedelta(days=1))
    if not action:
        return _newest(events)
    actions = [action.lower()] if "." in action else _actions_of_kind(service_id, action.lower())
    found = (event for each in actions for event in _newest(events.filter(action=each)))
    return heapq.nlargest(PAGE, found, key=lambda event: event.pk)


def _of_subject(text: str) -> QuerySet[Event]:
    kind, _, start = text.lower().strip().rpartition(" ")
    events = Event.objects.filter(subject_type=kind.strip()) if kind else Event.objects.all()
    if len(start) < SHORT_ID:  # People and memberships are numbered.
        return events.filter(subject_id=start)
    # SQLite uses its index for a range, and not for LIKE.
    short = start[:SHORT_ID]
    return events.filter(subject_id__range=(short, f"{short}z"), subject_id__startswith=start)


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
