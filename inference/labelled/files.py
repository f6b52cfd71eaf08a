"""What a label sheet says of each file. Importing and training both read it here."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from inference.labelled.file_names import FileFinder, patient_key
from inference.labelled.label_words import (
    COVERAGE_NAMES,
    NO,
    YES,
    GradeScheme,
    grade_scheme,
    read_view,
    read_yes_or_no,
)
from inference.labelled.sheets import (
    Choices,
    Field,
    Row,
    Sheet,
    is_missing,
    is_rounded,
    plain,
    read_sheet,
    whole_number,
)
from inference.tasks.label import Label
from inference.tasks.scales import VIEWS

Frames = tuple[int, int] | None  # the first and the last, from 0; None is the whole clip


def _holds_views(name: str, cells: Sequence[str]) -> bool:
    return plain(name) != "label" or any(plain(cell).startswith(VIEWS) for cell in cells)


def _holds_grades(name: str, cells: Sequence[str]) -> bool:
    """A column named only "label" may as well hold views, or diagnoses."""
    are_scores = (whole_number(cell) is not None or plain(cell) in YES | NO for cell in cells)
    return plain(name) != "label" or (not _holds_views(name, cells) and any(are_scores))


FILE_NAMES = (
    "file",
    "file name",
    "video file",
    "video",
    "clip",
    "path",
    "file path",
    "clip name",
    "clip file",
    "video name",
    "image",
)
PATIENT_NAMES = (
    "patient",
    "patient id",
    "subject",
    "patient number",
    "subject id",
    "participant",
    "participant id",
    "record number",
    "hospital number",
    "MRN",
    "group",
    "patient name",
)
LABEL_NAMES = (*COVERAGE_NAMES, "B-lines", "B-lines present", "B-line score", "label")
FIELDS = {
    "file": Field("file", FILE_NAMES),
    "patient": Field("patient", PATIENT_NAMES),
    "zone": Field("zone", ("zone", "lung zone", "scan zone", "chest zone", "zone code")),
    "view": Field("view", ("view", "lung view", "view type", "view label", "label"), _holds_views),
    "label": Field("B-line label", LABEL_NAMES, _holds_grades),
    "first_frame": Field("first frame", ("first frame", "start frame", "from frame")),
    "last_frame": Field("last frame", ("last frame", "end frame", "to frame")),
}
# Only the lung map's training reads these.
FINDING_FIELDS = {
    "effusion": Field("effusion", ("effusion", "pleural effusion", "fluid")),
    "consolidation": Field("consolidation", ("consolidation", "lung consolidation")),
}


@dataclass
class ListedFile:
    name: str
    row: int  # the first that lists it
    copies: set[str] = field(default_factory=set)  # every name that it is listed by
    patient: str = ""
    zone: str = ""  # as it was typed
    labels: dict[Frames, Label] = field(default_factory=dict)


@dataclass(frozen=True)
class Problem:
    row: int
    cause: str
    files: Collection[str]  # those that it may be about; none if its file is missing

    def __str__(self) -> str:
        return f"Row {self.row}: {self.cause}."


@dataclass(frozen=True)
class Listing:
    schemes: dict[str, GradeScheme]  # by field, for those whose scale the sheet decides
    files: list[ListedFile]
    problems: list[Problem]


def open_label_sheet(
    path: Path,
    choices: Choices,
    required: Collection[str] = (),
    fields: Mapping[str, Field] = FIELDS,
) -> Sheet:
    return read_sheet(path, fields, ["file", *required], choices)


def list_files(
    sheet: Sheet,
    names: Iterable[str],
    scale: str | None,
    identity: Callable[[str], str] = str,
) -> Listing:
    """Files of one `identity` are one clip, of which all rows must agree."""
    rows = sheet.rows()
    cells = [row["label"] for row in rows]
    scheme = grade_scheme(sheet.name_of("label"), cells, scale)
    finder, files, problems = FileFinder(names), dict[str, ListedFile](), []
    for row in rows:
        found = finder.find(row["file"])
        try:
            if len(found) != 1:
                raise ValueError(_not_found(row, found))
            (name,) = found
            file = files.setdefault(identity(name), ListedFile(name, row.number))
            file.copies.add(name)
            _add(file, row, scheme)
        except ValueError as cause:
            problems.append(Problem(row.number, str(cause), found))
    return Listing({"label": scheme}, list(files.values()), problems)


def _not_found(row: Row, found: set[str]) -> str:
    if found:
        return f"{len(found)} files match. Give the folder and extension"
    return "its file is not in the archive" if row["file"] else "it names no file"


def _add(file: ListedFile, row: Row, scheme: GradeScheme) -> None:
    if is_rounded(row["patient"]):
        raise ValueError(
            "a spreadsheet has rounded this patient's number. Format the column as text"
        )
    patient, zone = patient_key(row["patient"]), "" if is_missing(row["zone"]) else row["zone"]
    if patient and file.patient not in ("", patient):
        raise ValueError("this clip is listed earlier under another patient")
    if zone and plain(file.zone) not in ("", plain(zone)):
        raise ValueError("this clip has another zone in an earlier row")
    file.patient, file.zone = file.patient or patient, file.zone or zone
    view = read_view(row["view"])
    label = replace(scheme.read(row["label"]), view=view)
    effusion, consolidation = (read_yes_or_no(row[name]) for name in FINDING_FIELDS)
    label = replace(label, effusion=effusion, consolidation=consolidation)
    if label == Label():
        return
    frames = _frames(row)
    if any(_overlap(frames, other) and label != earlier for other, earlier in file.labels.items()):
        subject = "these frames have" if frames else "this clip has"
        raise ValueError(f"{subject} another label in an earlier row")
    file.labels[frames] = label


def _frames(row: Row) -> Frames:
    start, end = (
        "" if is_missing(cell) else cell for cell in (row["first_frame"], row["last_frame"])
    )
    if not start and not end:
        return None
    first, last = whole_number(start), whole_number(end or start)
    if first is None or last is None or not 1 <= first <= last:
        raise ValueError("frames count from 1, and the first comes before the last")
    return first - 1, last - 1


def _overlap(one: Frames, other: Frames) -> bool:
    if one is None or other is None:
        return one == other
    return one[0] <= other[1] and other[0] <= one[1]
