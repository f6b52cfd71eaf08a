"""`lusweb admin`: the admin's loop on the server's own command line. Each command prints JSON."""

import json
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from lusweb.cli.options import data_option
from lusweb.cli.processes import start_django

if TYPE_CHECKING:
    from lusweb.accounts.models import Service, User
    from lusweb.research.models import Job


@dataclass(frozen=True)
class Acting:
    user: "User"
    service: "Service"


@click.group()
@data_option(must_exist=True)
@click.option("--user", required=True, help="The admin whom the audit log will name.")
@click.option("--service", help="Its name or id, if that admin has several.")
@click.pass_context
def admin(context: click.Context, user: str, service: str | None) -> None:
    """Import, label, export, train and activate, on an install's own data."""
    start_django()
    from lusweb.accounts.models import Membership, Role

    members = Membership.objects.filter(user__username=user, role=Role.ADMIN)
    found = [each for each in members if service in (None, each.service.name, str(each.service_id))]
    if len(found) != 1:
        raise click.UsageError(
            f"{user} is the admin of {len(found)} such services. Check --user and --service."
        )
    context.obj = Acting(found[0].user, found[0].service)


def checked(serializer: Any, options: dict[str, Any]) -> dict[str, Any]:
    from rest_framework.exceptions import ValidationError

    from lusweb.web import api

    try:
        return api.checked(serializer, {k: v for k, v in options.items() if v is not None})
    except ValidationError as error:
        raise click.UsageError(" ".join(api.sentences(error.detail))) from None


def show(value: Any) -> None:
    click.echo(json.dumps(value, default=str, ensure_ascii=False))


def finished(job: "Job") -> "Job":
    """Do the job here, unless a worker has been quicker. Ctrl+C cancels it."""
    from lusweb.research.jobs import cancel_job
    from lusweb.research.worker import run_job

    try:
        while job.state in ("queued", "running"):
            run_job.run(str(job.pk), job.attempt)
            job.refresh_from_db()
            if job.stage:
                click.echo(job.stage, err=True)
                time.sleep(2)
    except KeyboardInterrupt:
        cancel_job(job, job.started_by)
        raise
    if job.failure:
        raise click.ClickException(job.failure)
    return job
