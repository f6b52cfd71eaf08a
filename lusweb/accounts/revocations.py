"""Hear from the audit log that somebody may no longer be let in, whichever process ended it."""

from collections import deque

from django.db.models import Max

from lusweb.audit.models import Event

ACTIONS = (
    "login.ended",
    "login.unenrolled",
    "member.removed",
    "member.reset",
    "password.set",
    "sso.removed",
    "sso.required",
    "sso.unlinked",
    "token.revoked",
    "exam.erased",
)
LOOKS_BACK = 5  # PostgreSQL may commit an event after others that have higher ids.


class Revocations:
    def __init__(self) -> None:
        self._last_ids: deque[int] = deque(maxlen=LOOKS_BACK)
        self._known: set[int] = set()

    def any_new(self) -> bool:
        """Since the last call. The first cannot tell, and says yes."""
        is_first = not self._last_ids
        self._last_ids.append(Event.objects.aggregate(last=Max("id"))["last"] or 0)
        recent = Event.objects.filter(id__gt=self._last_ids[0], action__in=ACTIONS)
        known, self._known = self._known, set(recent.values_list("id", flat=True))
        return is_first or not self._known <= known
