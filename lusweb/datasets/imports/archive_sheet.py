"""What an archive's sheet says of each file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inference.file_names import FILE_COLUMNS, PATIENT_COLUMNS, FileFinder, patient_key
from inference.label_words import PRESENT, LabelScheme, label_scheme
from inference.scales import PARENCHYMAL, PLEURAL, PRESENCE_SCALE, VIEWS
from inference.sheets import BadSheet, Row, plain, read_sheet
from lusweb.datasets.imports.outcome import Outcome
from lusweb.exams.protocols import PROTOCOLS

LABEL_COLUMNS = ("grade", "coverage", "B-lines")


@dataclass(frozen=True)
class Listed:
    patient: str = ""
    zone: str = ""
    view: str = ""
    scale: str = ""
    grade: int | None = None


def read_archive_sheet(
    path: Path, names: list[str], terms: dict[str, Any], outcome: Outcome
) -> dict[str, Listed | None]:
    """By file. One whose row is wrong is None, and waits until the row is mended."""
    column = terms.get("label_column")
    fields = {
        "file": FILE_COLUMNS,
        "patient": PATIENT_COLUMNS,
        "zone": ("zone",),
        "view": ("view",),
    }
    sheet = read_sheet(
        path,
        fields | {"label": (column,) if column else LABEL_COLUMNS},
        ["file", *["label"] * bool(column)],
    )
    cells = [row["label"] for row in sheet.rows]
    scheme = label_scheme(
        "b_lines", sheet.headers.get("label", ""), cells, terms.get("scale") or None
    )
    finder, listed = FileFinder(names), dict[str, Listed | None]()
    for row in sheet.rows:
        name = None
        try:
            if (name := finder.find(row)) is None:
                raise ValueError("its file is not in the archive")
            said = _read(row, scheme, terms["protocol"])
            if listed.setdefault(name, said) != said:
                raise ValueError("an earlier row says something else of this file")
        except (BadSheet, ValueError) as cause:
            outcome.refuse(
                str(cause) if isinstance(cause, BadSheet) else f"Row {row.number}: {cause}."
            )
            listed.update({name: None} if name else {})
    return listed


def _read(row: Row, scheme: LabelScheme, protocol: str) -> Listed:
    zone = re.sub("^(?:(L)EFT|(R)IGHT)", r"\1\2", plain(row["zone"]).upper())
    if zone and not PROTOCOLS[protocol].zone(zone):
        raise ValueError(f"the zone is not in the {PROTOCOLS[protocol].name} protocol")
    try:
        view, label = LabelScheme("view", VIEWS).read(row["view"]), scheme.read(row["label"])
    except ValueError as expected:
        raise ValueError(f"a label is not {expected}") from None
    seen = (PLEURAL if view[1] else PARENCHYMAL) if view else ""
    if label is None:
        return Listed(patient_key(row["patient"]), zone, seen)
    is_presence = scheme.kind == PRESENT or sum(label) > 1
    scale = PRESENCE_SCALE if is_presence else scheme.scale
    return Listed(patient_key(row["patient"]), zone, seen, scale[:80], label.index(True))
