"""Prometheus metrics. They are counts and ages for the whole install, with no patient data."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from lusweb.accounts.authentication import bearer
from lusweb.care.instructions import unanswered_urgent
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam
from lusweb.hospital.inbox import waiting_studies
from lusweb.hospital.models import Delivery
from lusweb.jobs import heartbeat
from lusweb.jobs.queue import QUEUES
from lusweb.reading.worklist import overdue
from lusweb.research.models import Job
from lusweb.upkeep.backup import LAST_BACKUP

PENDING = Run.State.QUEUED, Run.State.RUNNING


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"lusweb_{name}", meaning, value)


def _age_s(moment: datetime | None) -> float:
    return (timezone.now() - moment).total_seconds() if moment else 0


class _Install(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        clips = GaugeMetricFamily("lusweb_clips_pending", "Not yet analysed", labels=["queue"])
        oldest = GaugeMetricFamily("lusweb_oldest_pending_seconds", "Its wait", labels=["queue"])
        for queue in QUEUES:
            runs = Run.objects.filter(state__in=PENDING, queue=queue)
            found = runs.aggregate(count=Count("pk"), since=Min("created_at"))
            clips.add_metric([queue], found["count"])
            oldest.add_metric([queue], _age_s(found["since"]))
        alive = GaugeMetricFamily(
            "lusweb_alive", "Whether one has been heard from", labels=["part"]
        )
        for part in heartbeat.PARTS:
            alive.add_metric([part], heartbeat.is_alive(part))
        yield from (clips, oldest, alive)
        failed = Run.objects.filter(
            state=Run.State.FAILED, lease_until__gt=timezone.now() - timedelta(days=1)
        )
        waiting = Exam.objects.filter(waiting_since__isnull=False)
        counts = {
            ("runs_failed_last_day", "Failed or replaced"): failed,
            ("jobs_pending", "Admins' jobs not yet finished"): Job.objects.filter(
                state__in=PENDING
            ),
            ("exams_waiting", "On the worklist"): waiting,
            ("exams_overdue", "Past the time for their priority"): waiting.filter(overdue()),
            ("urgent_unacknowledged", "Urgent findings"): unanswered_urgent(),
            ("deliveries_pending", "Reports on their way to a hospital"): Delivery.objects.filter(
                state__in=PENDING
            ),
            ("deliveries_failed", "Given up"): Delivery.objects.filter(state=Delivery.State.FAILED),
            ("inbox_studies", "From scanners, waiting for a nurse"): waiting_studies(),
            ("clips_held", "Held for a person to check"): Clip.objects.exclude(hold=""),
        }
        yield from (_gauge(*named, rows.count()) for named, rows in counts.items())
        yield _gauge("last_backup_timestamp_seconds", "0 if none", cache.get(LAST_BACKUP, 0))


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(
        bearer(request.headers.get("Authorization", "")), settings.METRICS_TOKEN
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(
        generate_latest(_Install()) + generate_latest(), content_type=CONTENT_TYPE_LATEST
    )
