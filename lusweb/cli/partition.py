"""`lusweb partition`: sort a folder of clips by view, as the view paper does."""

import csv
import sys
import tempfile
from pathlib import Path

import click

from inference.errors import PlainError, UnreadableClip
from lusweb.cli.options import EXISTING_FOLDER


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

    pipeline = Pipeline({"view": view_model} if view_model else None)
    options, rows = (
        Options(classifiers=dict.fromkeys(TASKS.keys() - {"view"})),
        csv.writer(sys.stdout, lineterminator="\n"),
    )
    rows.writerow(["file", "partition", "view", "mean_pleural_probability", "note"])
    for name in tqdm(names_in(folder), unit="file", leave=False):
        try:
            with tempfile.TemporaryDirectory() as scratch:
                summary = pipeline.analyse(folder / name, Path(scratch), options).summary()
        except UnreadableClip as error:
            rows.writerow([as_cell(name), "refused", "", "", error])
            continue
        if (view := summary["view"]) is None:
            raise PlainError("The view model failed.")
        found = (
            view["partition"],
            view["label"],
            view["mean_pleural_probability"],
            summary["advice"],
        )
        rows.writerow([as_cell(name), *found])
