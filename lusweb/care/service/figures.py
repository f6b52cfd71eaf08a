"""The figures of the service's page, for the days from one date until today."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from statistics import fmean, median
from typing import Any

from django.db.models import Count
from django.utils import timezone

from lusweb.accounts.models import Role, Service, User
from lusweb.care import due
from lusweb.care.due import start_of
from lusweb.care.service.turnaround import (
    Turnaround,
    clinical_exams,
    turnarounds,
    with_priority_withheld,
)
from lusweb.exams.models import EMERGENCY, ROUTINE, SOON, URGENT, Exam
from lusweb.reading.worklist import overdue
from lusweb.reports.models import Notice

PRIORITIES = {EMERGENCY: "Emergency", URGENT: "Urgent", SOON: "Soon", ROUTINE: "Routine"}
LISTED, MOST_DAILY_BARS, POOR_SCORE = 50, 31, 2
Figures = dict[str, Any]


def service_figures(service: Service, days: int, viewer: User) -> Figures:
    first = timezone.localdate() - timedelta(days=days - 1)
    exams = turnarounds(service, start_of(first), viewer)
    by_priority = _grouped(exams, lambda each: each.priority)
    scans, missed_by_nurse = _scans(service, first)
    waiting = clinical_exams(service).filter(waiting_since__isnull=False)
    late = waiting.filter(overdue())
    return {
        "first": first,
        "exams": len(exams),
        "withheld": len(by_priority[None]),
        "overall": _waits([each for each in exams if each.priority is not None]),
        "priorities": [
            {"name": name, "target": service.read_within(priority)} | _waits(by_priority[priority])
            for priority, name in PRIORITIES.items()
        ],
        "waiting": waiting.count(),
        "overdue": late.count() - with_priority_withheld(late, viewer).count(),
        "bars": _bars(exams, first, days),
        "breaches": _latest_breaches(exams),
        "scans": scans,
        "nurses": _nurses(service, exams, first, missed_by_nurse),
        "physicians": _physicians(service, exams),
    }


def _grouped(
    exams: list[Turnaround], key: Callable[[Turnaround], Any]
) -> dict[Any, list[Turnaround]]:
    groups = defaultdict(list)
    for each in exams:
        groups[key(each)].append(each)
    return groups


def _waits(exams: list[Turnaround]) -> Figures:
    """An exam that is unsigned and not yet late is neither in time nor a breach."""
    waits = sorted(each.waited for each in exams if each.signer)
    breaches = sum(each.is_breach for each in exams)
    in_time = sum(bool(each.signer) and not each.is_breach for each in exams)
    return {
        "exams": len(exams),
        "signed": len(waits),
        "median": median(waits) if waits else None,  # type: ignore[type-var]
        "nine_in_ten": waits[math.ceil(len(waits) * 9 / 10) - 1] if waits else None,
        "breaches": breaches,
        # Rounded down, so that a breach never shows as 100%.
        "percent_in_time": 100 * in_time // (in_time + breaches) if in_time + breaches else None,
    }


def _bars(exams: list[Turnaround], first: date, days: int) -> Figures:
    step, zone = 1 if days <= MOST_DAILY_BARS else 7, timezone.get_current_timezone()
    groups = _grouped(
        exams, lambda each: (each.arrived_at.astimezone(zone).date() - first).days // step
    )
    bars = [
        {
            "day": first + timedelta(days=at * step),
            "exams": len(groups[at]),
            "breaches": sum(each.is_breach for each in groups[at]),
        }
        for at in range(math.ceil(days / step))
    ]
    most = max(map(len, groups.values()))
    return {"unit": "day" if step == 1 else "week", "bars": bars, "most": most}


def _latest_breaches(exams: list[Turnaround]) -> list[Figures]:
    """Those that still wait come first."""
    breaches = [each for each in reversed(exams) if each.is_breach]
    listed = sorted(breaches, key=lambda each: each.signer is not None)[:LISTED]
    rows = Exam.objects.select_related("patient").in_bulk([each.exam for each in listed])
    signers = User.objects.in_bulk({each.signer for each in listed if each.signer})
    return [
        {
            "of": each,
            "patient": rows[each.exam].patient,
            "priority": PRIORITIES[each.priority or ROUTINE],
            "signer": signers.get(each.signer),
        }
        for each in listed
        if each.exam in rows  # It may have been erased this moment.
    ]


def _scans(service: Service, first: date) -> tuple[Figures, Counter[int | None]]:
    """An order that ended before its day was never owed, and today's is not yet missed."""
    orders = due.scans_due_between(service.pk, first, timezone.localdate())
    rows = orders.values_list("due_on", "nurse", *due.ENDINGS.values(), named=True)
    missed: Counter[int | None] = Counter()
    on_time = 0
    for order in rows:
        if due.was_missed(order):
            missed[order.nurse] += 1
        else:
            on_time += due.state_of(order) == "done"
    still_owed = list(due.missed_scans([service.pk]).values_list("pk", flat=True))
    figures = {
        "on_time": on_time,
        "missed": missed.total(),
        "owed": len(still_owed),
        "longest_owed": list(due.due_scans().filter(pk__in=still_owed[:LISTED])),
    }
    return figures, missed


def _people(service: Service, role: str, also: Iterable[int | None]) -> list[tuple[User, bool]]:
    """Everybody in that role and anyone who was, with whether they still are."""
    present = set(service.memberships.filter(role=role).values_list("user", flat=True))
    people = User.objects.filter(pk__in=present | set(filter(None, also))).order_by("name")
    return [(person, person.pk in present) for person in people]


def _nurses(
    service: Service, exams: list[Turnaround], first: date, missed: Counter[int | None]
) -> list[Figures]:
    """Picture quality is what physicians said. The models' abstentions would tell of predictions."""
    by_nurse = _grouped(exams, lambda each: each.nurse)
    hers = clinical_exams(service).filter(created_at__gte=start_of(first))
    asked = Notice.objects.filter(kind=Notice.Kind.RETAKE, exam__in=hers)
    retakes = dict(asked.order_by().values_list("exam__operator").annotate(Count("pk")))
    rows = []
    for person, is_present in _people(service, Role.NURSE, [*by_nurse, *missed]):
        scores = [each.score for each in by_nurse[person.pk] if each.score]
        rows.append(
            {
                "person": person,
                "is_present": is_present,
                "exams": len(by_nurse[person.pk]),
                "scored": len(scores),
                "mean_score": fmean(scores) if scores else None,
                "poor": sum(score <= POOR_SCORE for score in scores),
                "retakes": retakes.get(person.pk, 0),
                "missed": missed[person.pk],
            }
        )
    return rows


def _physicians(service: Service, exams: list[Turnaround]) -> list[Figures]:
    by_signer = _grouped(exams, lambda each: each.signer)
    return [
        {"person": person, "is_present": is_present} | _waits(by_signer[person.pk])
        for person, is_present in _people(service, Role.PHYSICIAN, list(by_signer))
    ]
