"""What a list of patients says of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from django.utils import timezone

from inference.label_words import NO, YES
from inference.sheets import (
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
from inference.sheets.columns import is_qualified, letter
from lusweb.core.text import fold
from lusweb.datasets.imports.dates import read_date

AGREES = YES | {"1", "vrai", "sim", "sì", "tak", "vero", "verdadero"}
DENIES = NO | {"0", "faux", "não", "nao", "nie", "nee", "nej", "falso"}
GIVEN, WITHHELD = {"given", "consented", "agreed"}, {"withdrawn", "declined", "refused", "optedout"}
ABOUT_CONSENT = re.compile("consent|opt(?:ed)?in$|research")
ABOUT_WITHDRAWAL = re.compile("withdr[ae]w|opt(?:ed)?out")
ABOUT_ITS_PAPERS = re.compile("date|by$|version|number|id$")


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
    "medical record number",
    "hospital number",
    "hospital id",
    "patient id",
    "NHS number",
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
    questions = sheet.questions + _name_questions(sheet, choices)
    return replace(sheet, questions=questions + _consent_questions(sheet, choices))


def _name_questions(sheet: Sheet, choices: Choices) -> list[str]:
    if "name" in sheet.columns:
        return []
    if "family" not in sheet.columns:
        return ["The sheet needs a column named name, or first name and last name."]
    if "given" not in sheet.columns and "given" not in choices.columns:  # Twins would become one.
        return [
            "The sheet has last names, and no column named first name. Say which it is, if any."
        ]
    return []


def _consent_questions(sheet: Sheet, choices: Choices) -> list[str]:
    """A refusal in a column that nobody looked at must not turn into consent."""
    settled, questions = {*sheet.columns, *choices.columns}, []
    for at in sheet.ignored:
        name, words = plain(sheet.header[at]), set(map(_word, sheet.cells(at)))
        is_named = ABOUT_CONSENT.search(name) and not ABOUT_ITS_PAPERS.search(name)
        is_yes_or_no = words <= AGREES | DENIES | {""} and words & DENIES - {"0", "none"}
        if ABOUT_WITHDRAWAL.search(name):
            if "withdrawn" not in choices.columns:
                questions.append(f"Column {letter(at)} may hold withdrawals. Say whether it does.")
        elif "consent" not in settled and (is_named or is_yes_or_no or words & WITHHELD):
            questions.append(f"Column {letter(at)} may be about consent. Say whether it is.")
    return questions[:3]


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
    return Listed(name, born, identifier, _consents(row))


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


def _word(cell: str) -> str:
    number = whole_number(cell)
    return plain(cell) if number is None else str(number)


def _consents(row: Row) -> bool | None:
    withdrawn = row["withdrawn"]
    if _word(withdrawn) not in DENIES and not _is_blank(withdrawn):  # a yes, a tick or a date
        return False
    word = _word(row["consent"])
    if word in AGREES | GIVEN | DENIES | WITHHELD:
        return word in AGREES | GIVEN
    if _is_blank(row["consent"]):
        return None
    raise ValueError("consent must be yes, no or empty")


def _is_blank(cell: str) -> bool:
    """A tick or a cross has no letters, and says something all the same."""
    return is_missing(cell) and bool(plain(cell) or not cell.strip("-–—?."))
