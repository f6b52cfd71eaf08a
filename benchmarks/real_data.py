import csv
import os
from pathlib import Path

import click


def folder(name):
    if "LUSWEB_REAL_DATA" not in os.environ:
        raise click.ClickException("Set LUSWEB_REAL_DATA. docs/benchmarks.md says what it holds.")
    return Path(os.environ["LUSWEB_REAL_DATA"], name)


def listing(name):
    """The rows of a data set's sheet, each with its file's `path`."""
    sheet = "labels.csv" if name in ("blues", "pocus") else "files.csv"
    with (folder(name) / sheet).open(encoding="utf-8") as file:
        return [row | {"path": str(folder(name) / row["file"])} for row in csv.DictReader(file)]
