"""Starting and cancelling long jobs."""

from importlib.util import find_spec
from typing import Any

from django.db import transaction

from inference.errors import NEEDS_TRAINING_EXTRA
from lusweb.accounts.models import Service, User
from lusweb.analysis.models import RegisteredModel
from lusweb.audit.log import record
from lusweb.core.errors import Conflict, Refused
from lusweb.core.models import JOB_QUEUE
from lusweb.datasets.models import Job
from lusweb.datasets.snapshots import check_usable

MOST_PENDING = 20


@transaction.atomic
def start_job(service: Service, admin: User, kind: str, terms: dict[str, Any]) -> Job:
    if service.job_set.filter(state=Job.State.QUEUED).count() >= MOST_PENDING:
        raise Conflict(
            f"{MOST_PENDING} jobs are waiting already. Try again when some have finished."
        )
    job = Job.objects.create(
        service=service, started_by=admin, kind=kind, terms=terms, queue=JOB_QUEUE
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


def start_training(service: Service, admin: User, terms: dict[str, Any]) -> Job:
    _check_snapshot(service, terms)
    if find_spec("torch") is None:
        raise Refused(NEEDS_TRAINING_EXTRA)
    return start_job(service, admin, Job.Kind.TRAIN, terms)


def start_comparison(entry: RegisteredModel, admin: User, terms: dict[str, Any]) -> Job:
    _check_snapshot(entry.service, terms)
    return start_job(entry.service, admin, Job.Kind.COMPARE, terms | {"model": str(entry.pk)})


def _check_snapshot(service: Service, terms: dict[str, Any]) -> None:
    if (snapshot := service.snapshot_set.filter(pk=terms["snapshot"]).first()) is None:
        raise Refused("This service has no such export.")
    check_usable(snapshot)
