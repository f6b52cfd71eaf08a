"""Exports, sprints, the dashboard and the audit log."""

import shutil
from typing import Any
from uuid import UUID

import click

from lusweb.cli.admin.group import Acting, admin, checked, finished, show


@admin.command()
@click.option(
    "--out", type=click.File("wb"), help="Also copy the zip here, which counts as a download."
)
@click.option("--since", help="Like 2031-03-09.")
@click.option("--until")
@click.option("--kind", help="clinical or archive.")
@click.option("--view")
@click.option("--labelled-only", is_flag=True)
@click.option("--frames", is_flag=True)
@click.option("--heatmaps", is_flag=True)
@click.pass_obj
def export(acting: Acting, /, out: Any, **options: Any) -> None:
    """Make a snapshot."""
    from lusweb.research.api import SnapshotSerializer
    from lusweb.research.exports.options import ExportOptions
    from lusweb.research.exports.snapshots import hand_out
    from lusweb.research.jobs import start_job
    from lusweb.storage.files import store

    snapshot = finished(
        start_job(acting.service, acting.user, "export", checked(ExportOptions, options))
    ).snapshot
    if out:
        with store().stream(hand_out(snapshot, acting.user)) as file:
            shutil.copyfileobj(file, out)
    show(SnapshotSerializer(snapshot).data)


@admin.command()
@click.argument("name")
@click.option("--pool", required=True, help="partition, random, unsure, corrected or flagged.")
@click.option("--reader", "readers", multiple=True, required=True, help="A user name; repeat it.")
@click.option("--view", help="The relevant one.  [default: parenchymal]")
@click.option("--size", type=int)
@click.option("--blind/--not-blind", default=True)
@click.option("--findings", is_flag=True, help="Also ask about fluid and consolidation.")
@click.option("--adjudicator", help="Makes it a double read.")
@click.pass_obj
def sprint(acting: Acting, /, **options: Any) -> None:
    """Build a labelling sprint."""
    from lusweb.research.sprints.api import SprintSerializer
    from lusweb.research.sprints.building import create_sprint
    from lusweb.research.sprints.options import SprintOptions

    chosen = checked(SprintOptions, options | {"double_read": bool(options["adjudicator"])})
    show(SprintSerializer(create_sprint(acting.service, acting.user, **chosen)).data)


@admin.command()
@click.argument("sprint_id", type=click.UUID)
@click.argument("physician")
@click.pass_obj
def adjudicator(acting: Acting, sprint_id: UUID, physician: str) -> None:
    """Give a sprint's disputes to another physician."""
    from lusweb.research.sprints.building import name_adjudicator

    if (found := acting.service.sprint_set.filter(pk=sprint_id).first()) is None:
        raise click.UsageError("There is no such sprint. `lusweb admin sprints` lists them.")
    name_adjudicator(found, acting.user, adjudicator=physician)
    show({"adjudicator": physician})


@admin.command()
@click.pass_obj
def sprints(acting: Acting) -> None:
    """The partitions, the sprints and their report."""
    from lusweb.research.sprints.api import sprints_overview

    show(sprints_overview(acting.service))


@admin.command()
@click.option("--model", help="A version.")
@click.option("--month", help="Like 2031-03.")
@click.pass_obj
def dashboard(acting: Acting, /, **options: Any) -> None:
    """The dashboard's figures."""
    from lusweb.research.dashboard import figures
    from lusweb.research.dashboard.options import DashboardOptions

    scope = figures.Scope([acting.service.pk], **checked(DashboardOptions, options))
    show(figures.dashboard(scope.seen_by(acting.user)))


@admin.command()
@click.option("--actor", default="")
@click.option(
    "--action", default="", help="Like export.downloaded, or export for all of that kind."
)
@click.option("--subject", default="", help="An id, or its first eight letters.")
@click.option("--patient", type=click.UUID, help="A patient's id, for all that concerns them.")
@click.option("--before", type=int, help="An event's id, for the next hundred.")
@click.pass_obj
def audit(acting: Acting, /, **options: Any) -> None:
    """Search the audit log."""
    from lusweb.privacy.audit_api import events_found

    show(events_found(acting.service.pk, acting.user, **options))
