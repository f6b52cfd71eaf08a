"""A folder of clips with a sheet of labels, as data to train on."""

import logging
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from inference.labelled.beams import open_beams
from inference.labelled.clips import ClipData, LabelledClip, file_mark
from inference.labelled.file_names import PATIENT_IN_NAME, names_in, patient_in_name
from inference.labelled.files import (
    FIELDS,
    FINDING_FIELDS,
    ListedFile,
    Listing,
    list_files,
    open_label_sheet,
)
from inference.labelled.sheets import BadSheet, Choices, Sheet
from inference.labelled.target import Target
from inference.tasks import TASKS
from inference.tasks.task import Task

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Columns:
    """What the user chose for their sheet. Usual names are found without being told."""

    file: str | None = None
    patient: str | None = None
    label: str | None = None
    patient_pattern: str = PATIENT_IN_NAME
    scale: str | None = None
    tab: str | None = None
    encoding: str | None = None


def read_label_sheet(task: Task, folder: Path, sheet_path: Path, columns: Columns) -> ClipData:
    sheet, answering = _open(task, sheet_path, columns)
    labelled = {row.number for row in sheet.rows() if any(row[field] for field in answering)}
    sheet = replace(sheet, lines=[line for line in sheet.lines if line[0] in labelled])
    mark = cache(lambda name: file_mark(folder / name))
    # By content, since a copy under another patient would put one chest on both sides of a split.
    listing = list_files(sheet, names_in(folder), columns.scale, identity=mark)
    if wrong := next((problem for problem in listing.problems if problem.files), None):
        raise BadSheet(str(wrong))
    clips = []
    for file in sorted(listing.files, key=lambda file: file.name):
        if file.labels:
            beams = partial(open_beams, folder / file.name)
            patient = _patient(file, sheet, columns.patient_pattern)
            clips.append(LabelledClip(file.name, patient, beams, (mark(file.name),)))
            _add_labels(clips[-1], file)
    if not clips:
        raise BadSheet(f"No labelled row of the sheet names a file in {folder}.")
    _warn_of_what_was_skipped(sheet, listing)
    scheme = listing.schemes.get(task.sheet_field)
    target = Target(task, scheme.scale, scheme.labels) if scheme else Target.of(task)
    return ClipData(clips, target, "a label sheet")


def _open(task: Task, path: Path, columns: Columns) -> tuple[Sheet, list[str]]:
    """The sheet, and the fields that answer the task."""
    field = task.sheet_field
    named = {"file": columns.file, "patient": columns.patient, field: columns.label}
    chosen = {name: column for name, column in named.items() if column} | {"zone": ""}
    if Target.of(task).is_map:  # It learns from views and B-lines too, if the sheet has them.
        choices = Choices(chosen, columns.tab, columns.encoding)
        sheet = open_label_sheet(path, choices, fields=FIELDS | FINDING_FIELDS)
        if not sheet.questions and not sheet.columns.keys() & FINDING_FIELDS:
            raise BadSheet("The sheet needs a column named effusion or consolidation.")
        return sheet, list(FINDING_FIELDS)
    # Columns that this task has no use for are left out, so that a fault in one stops nothing.
    unused = ({each.sheet_field for each in TASKS.values()} & FIELDS.keys()) - {field}
    choices = Choices(chosen | dict.fromkeys(unused, ""), columns.tab, columns.encoding)
    return open_label_sheet(path, choices, [field]), [field]


def _patient(file: ListedFile, sheet: Sheet, pattern: str) -> str:
    if "patient" in sheet.columns:
        patients = {file.patient}
    else:
        patients = {patient_in_name(name, pattern) for name in file.copies}
    if len(patients) > 1:
        raise BadSheet(f"Row {file.row}: a copy of this clip is listed under another patient.")
    if patient := patients.pop():
        return patient
    raise BadSheet(
        f"Row {file.row} has no patient, and splits must be by patient. Fill in a patient column, "
        "or give --patient-pattern to find one in the file's name."
    )


def _add_labels(clip: LabelledClip, file: ListedFile) -> None:
    for frames, label in file.labels.items():
        if frames:
            clip.ranges.append((*frames, label))
        else:
            clip.label = label


def _warn_of_what_was_skipped(sheet: Sheet, listing: Listing) -> None:
    if missing := listing.problems:
        log.warning(
            "Left out %d rows whose files are missing, the first at row %d.",
            len(missing),
            missing[0].row,
        )
    if sheet.ignored:
        log.warning(
            "Columns that were not used: %s.", ", ".join(map(sheet.describe, sheet.ignored))
        )
    if unread := [tab.name for tab in sheet.tabs if tab.has_table and not tab.is_read]:
        log.warning("Tabs that were not read: %s. Choose with --tab.", ", ".join(unread))
