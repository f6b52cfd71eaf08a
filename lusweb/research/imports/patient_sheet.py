"""What a list of patients says of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from django.utils import timezone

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
from inference.labelled.sheets.columns import is_qualified
from lusweb.exams.folding import fold
from lusweb.research.imports.consent_columns import (
    consent_questions,
    read_consent,
    yes_or_no_columns,
)
from lusweb.research.imports.dates import read_date


def _is_record_number(name: str, cells: Sequence[str]) -> bool:
    """A column named only "ID" is as often a count of the rows, perhaps sorted, or with gaps."""
    numbers = {int(cell) for cell in cells if re.fullmatch(r"0|[1-9]\d{0,8}", cell)}
    counts_rows = len(numbers) == len(cells) > 0 and min(numbers) <= 1
    return plain(name) != "id" or not counts_rows or max(numbers) > 2 * len(cells)


def _is_research_consent(name: str, cells: Sequence[str]) -> bool:
    return not is_qualified(name) or "research" in plain(name)


IDENTIFIER_NAMES = (
    "record number",
    "identifier",
    "MRN",
    "patient id",
    "NHS number",
    "medical record number",
    "hospital number",
    "hospital id",
    "patient number",
    "chart number",
    "record id",
    "id number",
    "id",
)
CONSENT_NAMES = (
    "research consent",
    "consent to research",
    "consent for research",
    "consent",
    "consented",
    "consent given",
    "consent status",
)
WITHDRAWN_NAMES = ("consent withdrawn", "withdrawn", "opt out", "opted out", "research opt out")
FIELDS = {
    "name": Field("name", ("name", "full name", "patient name", "patient")),
    "given": Field("first name", ("first name", "given name", "forename", "first")),
    "family": Field("last name", ("last name", "family name", "surname", "last")),
    "born": Field("date of birth", ("date of birth", "birth date", "DOB", "born", "birthday")),
    "identifier": Field("record number", IDENTIFIER_NAMES, _is_record_number),
    "consent": Field("research consent", CONSENT_NAMES, _is_research_consent),
    "withdrawn": Field("consent withdrawn", WITHDRAWN_NAMES),
}


@dataclass(frozen=True)
class Listed:
    name: str
    born: date
    identifier: str
    consents: bool | None


def open_patient_sheet(path: Path, choices: Choices) -> Sheet:
    sheet = read_sheet(path, FIELDS, ["born"], choices)
    if not sheet.header:
        return sheet
    is_english = any(map(FIELDS["born"].rank, sheet.header))
    questions = sheet.questions + _name_questions(sheet, choices)
    return replace(
        sheet, questions=questions + consent_questions(sheet, choices, is_english=is_english)
    )


def _name_questions(sheet: Sheet, choices: Choices) -> list[str]:
    if "name" in sheet.columns:
        return []
    if "family" not in sheet.columns:
        return ["The sheet needs a column named name, or first name and last name."]
    if "given" in sheet.columns or "given" in choices.columns:
        return []
    others = set(sheet.ignored) - set(yes_or_no_columns(sheet))
    if any(_looks_like_a_name(cell) for at in others for cell in sheet.cells(at)):
        # Twins would become one.
        return [
            "The sheet has last names, and no column named first name. Say which it is, if any."
        ]
    return []


def _looks_like_a_name(cell: str) -> bool:
    return plain(cell).isalpha()


def read_patient(row: Row, date_order: str) -> Listed:
    """Raises ValueError with the cause."""
    name, identifier = _name(row), _identifier(row["identifier"])
    if is_missing(name) or not fold(name) or len(name) > 200 or len(identifier) > 64:
        raise ValueError(
            "a name is needed, of up to 200 characters, and a record number has up to 64"
        )
    if is_rounded(identifier):
        raise ValueError("a spreadsheet has rounded this record number. Format the column as text")
    born = read_date(row["born"], date_order)
    if not date(1890, 1, 1) <= born <= timezone.localdate():
        raise ValueError("the date of birth must be in the past")
    return Listed(name, born, identifier, read_consent(row))


def _identifier(cell: str) -> str:
    if is_missing(cell):
        return ""
    # A number's column with a gap in it is saved as decimals: 412.0 is record 412, not 4120.
    number = whole_number(cell)
    return cell if number is None or cell.isdigit() else str(number)


def _name(row: Row) -> str:
    # Nan and Null are names, but "-" and "n/a" are not.
    given, whole, family = (
        "" if is_missing(cell) and not cell.isalpha() else " ".join(cell.split())
        for cell in (row["given"], row["name"], row["family"])
    )
    if given and family:
        return f"{given} {family}"
    # Beside one half, a column named "name" is either the other half or the whole.
    half, words = set(fold(given or family).split()), set(fold(whole).split())
    return whole if half < words else " ".join(filter(None, (given, whole, family)))
