"""Starting and cancelling long jobs."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import Service, User
from lusweb.audit.log import record
from lusweb.jobs.queue import JOB_QUEUE
from lusweb.research.models import Job
from lusweb.web.errors import Conflict

PENDING = Job.State.QUEUED, Job.State.RUNNING
MOST_PENDING, SAME_CLICK = 20, timedelta(seconds=10)


@transaction.atomic
def start_job(service: Service, admin: User, kind: str, options: dict[str, Any]) -> Job:
    """A second click gives the job that the first one started."""
    pending = service.job_set.filter(state__in=PENDING, kind=kind, started_by=admin)
    for job in pending.filter(created_at__gt=timezone.now() - SAME_CLICK):
        if job.options == options:
            return job
    if service.job_set.filter(state=Job.State.QUEUED).count() >= MOST_PENDING:
        raise Conflict(
            f"{MOST_PENDING} jobs are waiting already. Try again when some have finished."
        )
    job = Job.objects.create(
        service=service, started_by=admin, kind=kind, options=options, queue=JOB_QUEUE
    )
    record(admin, f"{kind}.started", job)
    job.send()
    return job


@transaction.atomic
def cancel_job(job: Job, admin: User) -> None:
    """Its worker stops when it next finds that its lease is gone."""
    pending = Job.objects.filter(pk=job.pk, state__in=PENDING)
    if pending.update(state=Job.State.FAILED, failure="Cancelled.", stage=""):
        record(admin, f"{job.kind}.cancelled", job)
