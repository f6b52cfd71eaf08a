"""From what an archive's sheet says of each file to what is stored of it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inference.errors import UnreadableClip
from inference.labelled.files import FIELDS, Frames, ListedFile, list_files, open_label_sheet
from inference.labelled.sheets import BadSheet, Choices, Sheet, plain
from inference.tasks.label import Label
from inference.tasks.scales import COVERAGE_SCALE
from lusweb.exams.protocols import PROTOCOLS, Protocol
from lusweb.research.imports.archive_files import ArchiveFiles
from lusweb.research.imports.outcome import Outcome

MOST_NAMED = 5


@dataclass(frozen=True)
class Listed:
    row: int | None = None
    patient: str = ""
    zone: str = ""
    answers: list[dict[str, Any]] = field(default_factory=list)  # each as an Answer's fields


def read_labels(
    options: dict[str, Any],
    archive: ArchiveFiles,
    sheet: Path | None,
    choices: Choices,
    outcome: Outcome,
) -> dict[str, Listed | None]:
    inside = archive.label_sheets[0] if sheet is None and len(archive.label_sheets) == 1 else None
    if others := sorted(set(archive.names) - {*archive.clips, inside}):
        more = f", and {len(others) - MOST_NAMED:,} more" if others[MOST_NAMED:] else ""
        outcome.notes.append(
            f"These are not clips, and are not read: {', '.join(others[:MOST_NAMED])}{more}. "
            "If one holds labels, give it as the sheet."
        )
    table = _sheet_inside(archive, inside, choices, outcome) if inside else None
    if sheet:
        outcome.read(table := open_label_sheet(sheet, choices), FIELDS)
    return _read_rows(table, archive.clips, options, outcome) if table else {}


def _sheet_inside(
    archive: ArchiveFiles, name: str, choices: Choices, outcome: Outcome
) -> Sheet | None:
    """Only its name says that it holds labels. If it names no files, the clips come without it."""
    try:
        with archive.on_disk(name) as path:
            outcome.read(sheet := open_label_sheet(path, choices), FIELDS)
    except (BadSheet, UnreadableClip) as cause:
        outcome.refuse(f"{name}: No labels are read from it. {cause}")
        return None
    if "file" not in sheet.columns:
        outcome.refuse(f"{name}: No labels are read from it. {' '.join(sheet.questions)}")
        return None
    outcome.notes.insert(0, f"The labels are read from {name}, in the archive.")
    return sheet


def _read_rows(
    sheet: Sheet, names: list[str], options: dict[str, Any], outcome: Outcome
) -> dict[str, Listed | None]:
    """By file. One whose row is wrong is None, and waits until the row is mended."""
    listing = list_files(sheet, names, options.get("scale") or None)
    problems = [(problem.row, problem.cause) for problem in listing.problems]
    listed: dict[str, Listed | None] = {
        name: None for problem in listing.problems for name in problem.files
    }
    for file in listing.files:
        try:
            listed.setdefault(file.name, _as_stored(file, options["protocol"]))
        except ValueError as cause:
            listed[file.name] = None
            problems.append((file.row, str(cause)))
    for row, problem in sorted(problems):
        outcome.refuse(f"Row {row}: {problem}.")
    if unlisted := len(set(names) - set(listed)):
        outcome.notes.append(
            f"Files that the sheet does not list, and so has no label for: {unlisted:,}."
        )
    return listed


def _as_stored(file: ListedFile, protocol: str) -> Listed:
    answers = [_answer(frames, label) for frames, label in file.labels.items()]
    return Listed(file.row, file.patient, _zone(file.zone, PROTOCOLS[protocol]), answers)


def _zone(typed: str, protocol: Protocol) -> str:
    """By its code, as in R1, "right 1" or 1R, or by its name."""
    word = plain(typed).replace("zone", "")
    code = re.sub(r"^(\d)(\D)$", r"\2\1", word.replace("left", "l").replace("right", "r"))
    for zone in protocol.zones:
        if code == zone.code.lower() or word == plain(zone.name):
            return zone.code
    if typed:
        raise ValueError(f"the zone is not in the {protocol.name} protocol")
    return ""


def _answer(frames: Frames, label: Label) -> dict[str, Any]:
    if frames and label.scale != COVERAGE_SCALE:
        raise ValueError("a range of frames can be given only a view or a coverage grade")
    first, last = frames or (None, None)
    fields = {"view": label.view, "scale": label.scale[:80], "grade": label.grade}
    return {"first_frame": first, "last_frame": last, **fields}
