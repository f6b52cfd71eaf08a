"""From what an archive's sheet says of each file to what is stored of it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inference.label_words import PRESENT, LabelScheme
from inference.labelled_files import FIELDS, Frames, ListedFile, Said, list_files, open_label_sheet
from inference.scales import COVERAGE_SCALE, PRESENCE_SCALE, VIEWS
from inference.sheets import Choices, plain
from lusweb.datasets.imports.outcome import Outcome
from lusweb.exams.protocols import PROTOCOLS, Protocol


@dataclass(frozen=True)
class Listed:
    row: int | None = None
    patient: str = ""
    zone: str = ""
    answers: list[dict[str, Any]] = field(default_factory=list)  # each as an Answer's fields


def read_archive_sheet(
    path: Path, choices: Choices, names: list[str], terms: dict[str, Any], outcome: Outcome
) -> dict[str, Listed | None]:
    """By file. One whose row is wrong is None, and waits until the row is mended."""
    outcome.read(sheet := open_label_sheet(path, choices), FIELDS)
    listing = list_files(sheet, names, terms.get("scale") or None)
    problems = [(problem.row, problem.cause) for problem in listing.problems]
    listed: dict[str, Listed | None] = {
        name: None for problem in listing.problems for name in problem.files
    }
    for file in listing.files:
        try:
            listed.setdefault(file.name, _as_stored(file, listing.scheme, terms["protocol"]))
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


def _as_stored(file: ListedFile, scheme: LabelScheme, protocol: str) -> Listed:
    answers = [_answer(frames, said, scheme) for frames, said in file.labels.items()]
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


def _answer(frames: Frames, said: Said, scheme: LabelScheme) -> dict[str, Any]:
    first, last = frames or (None, None)
    view = VIEWS[said.view.index(True)] if said.view else ""
    scale, grade = COVERAGE_SCALE, None
    if said.label:
        is_presence = scheme.kind == PRESENT or sum(said.label) > 1
        scale, grade = PRESENCE_SCALE if is_presence else scheme.scale[:80], said.label.index(True)
    if frames and scale != COVERAGE_SCALE:
        raise ValueError("a range of frames can be given only a view or a coverage grade")
    return {"first_frame": first, "last_frame": last, "view": view, "scale": scale, "grade": grade}
