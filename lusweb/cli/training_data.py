"""The options that say which labelled data a command uses."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inference.labelled.sheets.files import ENCODINGS
from inference.tasks.task import Task

if TYPE_CHECKING:
    from inference.labelled.clips import ClipData

SIMULATOR = "simulator"
OPTIONS = (
    click.option(
        "--from", "source", required=True, help='"simulator", an export, or a folder of clips.'
    ),
    click.option(
        "--labels",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="The folder's label sheet, CSV or XLSX.  [default: its labels.csv]",
    ),
    click.option("--file-column", help="The sheet's column of file names."),
    click.option("--label-column", help="The sheet's column of labels."),
    click.option("--patient-column", help="The sheet's column of patients."),
    click.option(
        "--patient-pattern", help="A regular expression for the patient in a file's name."
    ),
    click.option("--scale", help='"present", "coverage", or a name for a scale of your own.'),
    click.option("--tab", help="The workbook's tab.  [default: the first with labels]"),
    click.option(
        "--encoding",
        type=click.Choice(list(ENCODINGS)),
        metavar="NAME",
        help="Like cp1250, if a CSV is not UTF-8, UTF-16 or Windows-1252.",
    ),
)


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def labelled_clips(task: Task, options: dict[str, Any], splits: tuple[str, ...]) -> "ClipData":
    """`splits` are those to take from an export."""
    from inference.labelled.exports import is_export, read_export
    from inference.labelled.file_names import PATIENT_IN_NAME
    from inference.labelled.label_sheet import Columns, read_label_sheet
    from inference.training.simulated import simulated_clips

    if options["source"] == SIMULATOR:
        return simulated_clips(task, 120, seed=0)
    path = Path(options["source"])
    if not options["labels"] and is_export(path):
        scratch = click.get_current_context().with_resource(tempfile.TemporaryDirectory())
        return read_export(task, path, splits, Path(scratch))
    sheet = options["labels"] or path / "labels.csv"
    if not path.is_dir() or not sheet.is_file():
        raise click.UsageError(
            f"{path} is neither an export nor a folder with a label sheet (--labels)."
        )
    try:
        pattern = re.compile(options["patient_pattern"] or PATIENT_IN_NAME).pattern
    except re.error as error:
        raise click.UsageError(f"--patient-pattern is not a regular expression: {error}.") from None
    columns = Columns(
        file=options["file_column"],
        patient=options["patient_column"],
        label=options["label_column"],
        patient_pattern=pattern,
        scale=options["scale"],
        tab=options["tab"],
        encoding=options["encoding"],
    )
    data = read_label_sheet(task, path, sheet, columns)
    click.echo(f"Read {data.description}. Their scale is {data.target.scale}.", err=True)
    return data
