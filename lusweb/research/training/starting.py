"""Starting the jobs that use an export."""

from importlib.util import find_spec
from typing import Any

from inference.errors import NEEDS_TRAINING_EXTRA
from lusweb.accounts.models import Service, User
from lusweb.analysis.models import RegisteredModel
from lusweb.research.exports.snapshots import check_usable
from lusweb.research.jobs import start_job
from lusweb.research.models import Job
from lusweb.research.training.earlier_clips import unread_runs
from lusweb.web.errors import Refused


def start_training(service: Service, admin: User, options: dict[str, Any]) -> Job:
    _check_snapshot(service, options)
    if find_spec("torch") is None:
        raise Refused(NEEDS_TRAINING_EXTRA)
    return start_job(service, admin, Job.Kind.TRAIN, options)


def start_comparison(entry: RegisteredModel, admin: User, options: dict[str, Any]) -> Job:
    _check_snapshot(entry.service, options)
    return start_job(entry.service, admin, Job.Kind.COMPARE, options | {"model": str(entry.pk)})


def start_reanalysis(service: Service, admin: User, options: dict[str, Any]) -> Job:
    if not unread_runs(service, options).exists():
        raise Refused("The model in service has already read every such clip.")
    return start_job(service, admin, Job.Kind.REANALYSE, options)


def _check_snapshot(service: Service, options: dict[str, Any]) -> None:
    if (snapshot := service.snapshot_set.filter(pk=options["snapshot"]).first()) is None:
        raise Refused("This service has no such export.")
    check_usable(snapshot)
