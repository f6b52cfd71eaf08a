"""Counting over a large service takes seconds, so the sweeper does it and nobody waits."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from lusweb.accounts.models import Service
from lusweb.analysis.live.changes import LATE_COMMIT
from lusweb.audit.models import Event
from lusweb.exams.models import Clip, Exam
from lusweb.research.dashboard.figures import Scope, dashboard
from lusweb.research.models import CachedFigures
from lusweb.research.sprints.building import partition_sizes

COUNTS: dict[str, Callable[[Scope], dict[str, Any]]] = {
    "dashboard": dashboard,
    "partitions": lambda scope: {"sizes": partition_sizes(scope.services[0])},
}
LARGE_FROM_CLIPS = 2000
LEAST_PAUSE, LIFETIME = timedelta(seconds=30), timedelta(days=30)


def figures_now(kind: str, scope: Scope) -> dict[str, Any]:
    """With `is_recounting`, these are the figures of `counted_at`, and newer ones are coming."""
    cached = _cached(kind, scope).first()
    is_behind = cached is not None and _has_changed_since(scope, cached)
    if cached is None or (is_behind and not cached.is_large):
        cached, is_behind = _count(kind, scope), False
    elif is_behind and not cached.is_wanted:
        _cached(kind, scope).update(is_wanted=True)
    return cached.figures | {"counted_at": cached.counted_at, "is_recounting": is_behind}


def recount_wanted() -> None:
    """One at a time, and with a pause, so that an open dashboard does not keep a core busy."""
    wanted = CachedFigures.objects.filter(
        is_wanted=True, counted_at__lt=timezone.now() - LEAST_PAUSE
    )
    if cached := wanted.order_by("counted_at").first():
        services = [UUID(pk) for pk in cached.scope["services"]]
        _count(cached.kind, Scope(**cached.scope | {"services": services}))


def prepare_figures() -> None:
    """Each service's own, so that even their first viewing in a day is recent."""
    CachedFigures.objects.filter(counted_at__lt=timezone.now() - LIFETIME).delete()
    for scope in (Scope([pk]) for pk in Service.objects.values_list("pk", flat=True)):
        if _is_large(scope):
            figures_now("partitions", scope)
            # A month is quick to count. A model may have seen every clip.
            by_model = (replace(scope, model=m) for m in figures_now("dashboard", scope)["models"])
            missing = (each for each in by_model if not _cached("dashboard", each).exists())
            if first := next(missing, None):
                _count("dashboard", first)


def _cached(kind: str, scope: Scope) -> QuerySet[CachedFigures]:
    return CachedFigures.objects.filter(key=_key(kind, scope))


def _key(kind: str, scope: Scope) -> str:
    named = kind, sorted(scope.services), scope.model, scope.month, scope.physician
    return hashlib.sha256(repr(named).encode()).hexdigest()


def _has_changed_since(scope: Scope, cached: CachedFigures) -> bool:
    """A worker's result touches its exam, and all that a person does is in the audit log."""
    ours, since = {"service_id__in": scope.services}, cached.counted_at - LATE_COMMIT
    exams = Exam.objects.filter(**ours, changed_at__gt=since)
    return exams.exists() or Event.objects.filter(**ours, at__gt=since).exists()


def _is_large(scope: Scope) -> bool:
    return Clip.objects.filter(exam__service_id__in=scope.services)[LARGE_FROM_CLIPS:].exists()


def _count(kind: str, scope: Scope) -> CachedFigures:
    named = asdict(scope) | {"services": [str(pk) for pk in scope.services]}
    fields = {"kind": kind, "scope": named, "counted_at": timezone.now(), "is_wanted": False}
    fields |= {"figures": COUNTS[kind](scope), "is_large": _is_large(scope)}
    return CachedFigures.objects.update_or_create(key=_key(kind, scope), defaults=fields)[0]
