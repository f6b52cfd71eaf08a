"""`lusweb partition`: sort a folder of clips by view, as the view paper does."""

import csv
import sys
import tempfile
from pathlib import Path

import click

from inference.errors import PlainError, UnreadableClip
from lusweb.cli.options import EXISTING_FOLDER

COLUMNS = ("file", "partition", "view", "mean_pleural_probability", "note")


@click.command()
@click.argument("folder", type=EXISTING_FOLDER)
@click.option("--view-model", type=EXISTING_FOLDER, help="A bundle to use instead of the starter.")
def partition(folder: Path, view_model: Path | None) -> None:
    """Print a CSV of each file's set: parenchymal, pleural, unsure or refused. No file is moved."""
    from tqdm import tqdm

    from inference.labelled.file_names import names_in
    from inference.labelled.sheets import as_cell
    from inference.pipeline import Options, Pipeline
    from inference.tasks import TASKS
    from inference.tasks.view import VIEW

    pipeline = Pipeline({VIEW.name: view_model} if view_model else None)
    options = Options(classifiers=dict.fromkeys(TASKS.keys() - {VIEW.name}))
    rows = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    rows.writeheader()
    for name in tqdm(names_in(folder), unit="file", leave=False):
        try:
            with tempfile.TemporaryDirectory() as scratch:
                summary = pipeline.analyse(folder / name, Path(scratch), options).summary()
        except UnreadableClip as error:
            rows.writerow({"file": as_cell(name), "partition": "refused", "note": error})
            continue
        if (view := summary[VIEW.name]) is None:
            raise PlainError("The view model failed.")
        rows.writerow(
            {
                "file": as_cell(name),
                "partition": view["partition"],
                "view": view["label"],
                "mean_pleural_probability": view["mean_pleural_probability"],
                "note": summary["advice"],
            }
        )
