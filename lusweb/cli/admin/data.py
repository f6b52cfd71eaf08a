"""Imports."""

from pathlib import Path
from typing import Any

import click

from lusweb.cli.admin.group import Acting, admin, checked, finished, show

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _by_field(context: click.Context, option: click.Parameter, pairs: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("Write it like born=Geburtstag.")
    return dict(pair.split("=", 1) for pair in pairs)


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
@click.option("--folder-level", type=int, help="Which folders are patients; 1 is the top.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=COLUMN",
    callback=_by_field,
    help='Like born=Geburtstag or "born=column C"; FIELD= leaves it out. Repeat it.',
)
@click.option("--tab", help='A workbook\'s tab, by name or like "tab 2".')
@click.option("--encoding", help="Like cp1250, if a CSV is not UTF-8, UTF-16 or Windows-1252.")
@click.option("--header-row", type=int, help="0 if the sheet has no header.")
@click.option("--date-order", help="day-first or month-first.")
@click.option("--confirm", is_flag=True, help="Import it. Without this, it is only previewed.")
@click.pass_obj
def import_(acting: Acting, /, confirm: bool, **options: Any) -> None:
    """Import clips or patients. The running server then analyses the clips."""
    from lusweb.research.imports.jobs import confirm_import, start_import
    from lusweb.research.imports.options import ImportOptions

    paths = {name: options.pop(name) for name in ("archive", "sheet")}
    places = {name: {"path": str(path.resolve())} for name, path in paths.items() if path}
    job = start_import(acting.service, acting.user, checked(ImportOptions, options), places)
    try:
        finished(job)
    except click.ClickException:
        if job.result:  # The columns that were found, for choosing among.
            show(job.result | {"imported": False})
        raise
    if confirm:
        job = finished(confirm_import(job, acting.user))
    show(job.result | {"imported": confirm})
