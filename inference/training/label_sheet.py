"""A folder of clips with a sheet of labels."""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inference.file_names import (
    FILE_COLUMNS,
    PATIENT_COLUMNS,
    PATIENT_IN_NAME,
    FileFinder,
    names_in,
    patient_in_name,
    patient_key,
)
from inference.label_words import Allowed, label_scheme
from inference.models.card import Task
from inference.sheets import BadSheet, Row, read_sheet, whole_number
from inference.training.clips import ClipData, LabelledClip, file_beams, file_mark

LABEL_COLUMNS = {"view": ("view", "label"), "b_lines": ("grade", "coverage", "B-lines", "label")}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Columns:
    """What the user said of their sheet. Usual names are found without being told."""

    file: str | None = None
    patient: str | None = None
    label: str | None = None
    patient_pattern: str = PATIENT_IN_NAME
    scale: str | None = None


def read_label_sheet(task: Task, folder: Path, sheet_path: Path, columns: Columns) -> ClipData:
    fields = {
        "file": [columns.file] if columns.file else FILE_COLUMNS,
        "patient": [columns.patient] if columns.patient else PATIENT_COLUMNS,
        "label": [columns.label] if columns.label else LABEL_COLUMNS[task],
        "first": ("first frame", "start frame", "from frame"),
        "last": ("last frame", "end frame", "to frame"),
    }
    sheet = read_sheet(sheet_path, fields, ["file", "label", *["patient"] * bool(columns.patient)])
    cells = [row["label"] for row in sheet.rows]
    scheme = label_scheme(task, sheet.headers["label"], cells, columns.scale)
    finder, clips, missing = FileFinder(names_in(folder)), dict[str, LabelledClip](), []
    for row in sheet.rows:
        try:
            label = scheme.read(row["label"])
        except ValueError as expected:
            raise BadSheet(
                f"Row {row.number}: the label {row['label']!r} is not {expected}."
            ) from None
        if label is None:
            continue
        if (name := finder.find(row)) is None:
            missing.append(row.number)
            continue
        patient = _patient(
            row, name, columns.patient_pattern, has_column="patient" in sheet.headers
        )
        mark = file_mark(path := folder / name)
        # By content, since a copy under another patient would put one chest on both sides of a split.
        clip = clips.setdefault(
            mark, LabelledClip(name, patient, partial(file_beams, path), (mark,))
        )
        if clip.patient != patient:
            raise BadSheet(f"Row {row.number}: this clip is listed earlier under another patient.")
        _add_label(clip, row, label)
    if not clips:
        raise BadSheet(f"No labelled row of the sheet names a file in {folder}.")
    if missing:
        log.warning(
            "Left out %d rows whose files are missing, the first at row %d.",
            len(missing),
            missing[0],
        )
    ordered = sorted(clips.values(), key=lambda clip: clip.name)
    return ClipData(ordered, scheme.labels, scheme.scale, "a label sheet")


def _patient(row: Row, name: str, pattern: str, *, has_column: bool) -> str:
    if row["patient"]:
        return patient_key(row["patient"])
    if not has_column and (found := patient_in_name(name, pattern)):
        return found
    raise BadSheet(
        f"Row {row.number} has no patient, and splits must be by patient. Fill in a patient column, "
        "or give --patient-pattern to find one in the file's name."
    )


def _add_label(clip: LabelledClip, row: Row, label: Allowed) -> None:
    if not row["first"] and not row["last"]:
        if clip.label not in (None, label):
            raise BadSheet(f"Row {row.number}: this clip has another label in an earlier row.")
        clip.label = label
        return
    first, last = whole_number(row["first"]), whole_number(row["last"] or row["first"])
    if first is None or last is None or not 1 <= first <= last:
        raise BadSheet(
            f"Row {row.number}: frames count from 1, and the first comes before the last."
        )
    if any(
        start < last and first <= end + 1 and other != label for start, end, other in clip.ranges
    ):
        raise BadSheet(f"Row {row.number}: these frames have another label in an earlier row.")
    clip.ranges.append((first - 1, last - 1, label))
