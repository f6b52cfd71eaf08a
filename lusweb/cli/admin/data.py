"""Imports."""

from pathlib import Path
from typing import Any

import click

from lusweb.cli.admin.group import Acting, admin, checked, finished, show

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@admin.command("import")
@click.option(
    "--archive", type=click.Path(exists=True, path_type=Path), help="A folder or zip of clips."
)
@click.option("--sheet", type=FILE, help="The archive's labels; or alone, a list of patients.")
@click.option("--name", required=True, help="Keep it the same to add to an archive.")
@click.option("--consent-basis", required=True, help="consent, approval or none.")
@click.option("--consent-note", help="Such as the licence or the approval's number.")
@click.option("--protocol", help="8-zone, blue or 12-zone.")
@click.option("--label-column")
@click.option("--scale", help="present, coverage, or a name for a scale of your own.")
@click.option(
    "--own-patients", is_flag=True, help="The archive's patients are your record numbers."
)
@click.option("--date-order", help="day-first or month-first.")
@click.option("--confirm", is_flag=True, help="Import it. Without this, it is only previewed.")
@click.pass_obj
def import_(acting: Acting, /, confirm: bool, **options: Any) -> None:
    """Import clips or patients. The running server then analyses the clips."""
    from lusweb.datasets.imports.jobs import confirm_import
    from lusweb.datasets.jobs import start_import

    paths = {name: options.pop(name) for name in ("archive", "sheet")}
    places = {name: {"path": str(path.resolve())} for name, path in paths.items() if path}
    job = finished(
        start_import(acting.service, acting.user, checked("ImportTerms", options), places)
    )
    show(
        (finished(confirm_import(job, acting.user)) if confirm else job).result
        | {"imported": confirm}
    )
