"""The POCUS clips whose licence lets the starters learn from them. NOTICE credits them.

`python -m benchmarks.open_clips SHEET` writes their label sheet, for `make starters`.
"""

import csv
from pathlib import Path

import click

from benchmarks.real_data import listing

LICENCES = ("CC BY 2.0", "CC BY 4.0")
CREDITS = (
    "The POCUS collection, Born et al., github.com/jannisborn/covid19_ultrasound, with findings "
    "labelled by its doctors: 22 contributed clips, CC BY 4.0.",
    "Volpicelli and Gargani, doi:10.1186/s13089-020-00171-w: 5 clips, CC BY 4.0.",
    "Vieira et al., doi:10.1186/s13089-020-00177-4: 3 clips, CC BY 4.0.",
    "Tsung et al., doi:10.1186/2036-7902-4-16: 3 clips, CC BY 2.0.",
    "Testa et al., doi:10.1186/cc11201: 1 clip, CC BY 2.0.",
)


def untrained(pocus):
    """The rows of patients from whom the starters may not learn, and which can therefore measure them."""
    groups = {row["group"] for row in pocus if row["licence"] in LICENCES}
    return [row for row in pocus if row["group"] not in groups]


def sheet_row(row):
    # In this collection a 0 for B-lines often means only that nobody remarked on them.
    is_normal = (row["diagnosis"], row["lung_severity_score"]) == ("regular", "0")
    return {
        "file": row["file"],
        "patient": row["group"],
        "view": row["view_model_labelled"],
        "B-lines": "yes" if row["b_lines"] == "1" else "no" if is_normal else "",
        "effusion": row["effusion"],
        "consolidation": row["consolidation"],
    }


@click.command()
@click.argument("sheet", type=click.Path(path_type=Path))
def main(sheet):
    rows = [
        sheet_row(row)
        for row in listing("pocus")
        # Those three are so shallow that the map takes a fascia for the pleural line.
        if row["licence"] in LICENCES and (row["group"], row["probe"]) != ("Reg_Image", "linear")
    ]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
