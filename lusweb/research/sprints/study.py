"""The view paper's annotation study: partitioned sprints against random ones, paired by reader."""

import math
import statistics
from typing import Any

from django.db.models import Count, F, Q, Sum

from lusweb.accounts.models import Service
from lusweb.research.consent import usable
from lusweb.research.models import Sprint, SprintRead

ARMS = (Sprint.Pool.PARTITION, Sprint.Pool.RANDOM)
# Each rate, and the total that it is of.
RATES = {
    "relevant_labels_an_hour": "relevant",
    "skips_an_hour": "skips",
    "minutes_skipping_an_hour": "minutes_skipping",
}


def paired_t_test(differences: list[float]) -> dict[str, float] | None:
    """Two-sided. Student's distribution has a finite series (Abramowitz and Stegun, 26.7.3)."""
    if len(differences) < 2 or not (spread := statistics.stdev(differences)):
        return None
    freedom = len(differences) - 1
    t = statistics.mean(differences) / spread * math.sqrt(len(differences))
    angle, is_odd = math.atan(abs(t) / math.sqrt(freedom)), freedom % 2
    total, term = 0.0, math.sin(angle) * math.cos(angle) ** is_odd
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return {"t": t, "p": max(1 - ((angle + total) * 2 / math.pi if is_odd else total), 0)}


def sprint_report(service: Service, view: str) -> dict[str, Any]:
    reads = SprintRead.objects.filter(item__sprint__service=service, item__sprint__view=view)
    reads = reads.filter(usable("item__clip__"), item__sprint__pool__in=ARMS, is_adjudication=False)
    reads = reads.filter(item__sprint__findings=False)  # Those ask more, and so take longer.
    skipped = Q(outcome=SprintRead.Outcome.SKIP)
    totals: Any = reads.values(
        username=F("reader__username"), arm=F("item__sprint__pool")
    ).annotate(
        spent=Sum("seconds"),
        relevant=Count("pk", filter=Q(answer__view=view)),
        skips=Count("pk", filter=skipped),
        minutes_skipping=Sum("seconds", filter=skipped, default=0) / 60.0,
    )
    readers: dict[str, dict[str, Any]] = {}
    for total in totals.filter(spent__gt=0).order_by("username"):
        rates = {name: total[amount] * 3600 / total["spent"] for name, amount in RATES.items()}
        arms = readers.setdefault(total["username"], {})
        arms[total["arm"]] = rates | {"minutes": total["spent"] / 60}
    paired = [[arms[arm] for arm in ARMS] for arms in readers.values() if len(arms) == len(ARMS)]
    comparison = {
        name: {
            "partition": statistics.mean(ours[name] for ours, _ in paired),
            "random": statistics.mean(control[name] for _, control in paired),
            "test": paired_t_test([ours[name] - control[name] for ours, control in paired]),
        }
        for name in (RATES if paired else ())
    }
    return {
        "view": view,
        "readers": readers,
        "paired_readers": len(paired),
        "comparison": comparison,
    }
