"""Starting and cancelling long jobs."""

from typing import Any

from django.db import transaction

from lusweb.accounts.models import Service, User
from lusweb.audit.log import record
from lusweb.jobs.work import JOB_QUEUE
from lusweb.research.models import Job
from lusweb.web.errors import Conflict

MOST_PENDING = 20


@transaction.atomic
def start_job(service: Service, admin: User, kind: str, options: dict[str, Any]) -> Job:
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
    pending = Job.objects.filter(pk=job.pk, state__in=[Job.State.QUEUED, Job.State.RUNNING])
    if pending.update(state=Job.State.FAILED, failure="Cancelled.", stage=""):
        record(admin, f"{job.kind}.cancelled", job)
