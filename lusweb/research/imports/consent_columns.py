"""What a list says of consent, and which of its ignored columns might say more."""

import re

from inference.labelled.label_words import NO, YES
from inference.labelled.sheets import Choices, Row, Sheet, is_missing, plain, whole_number
from inference.labelled.sheets.columns import letter

AGREES = YES | {"1", "vrai", "sim", "sì", "tak", "vero", "verdadero"}
DENIES = NO | {"0", "faux", "não", "nao", "nie", "nee", "nej", "falso"}
GIVEN, WITHHELD = {"given", "consented", "agreed"}, {"withdrawn", "declined", "refused", "optedout"}
ANSWERS, LEFT = AGREES | DENIES | GIVEN | WITHHELD, {"withdrawn", "optedout"}
ABOUT_CONSENT = re.compile("consen|einwillig|zustimm|einverst|toestemm|samty[ck]k|zgod|соглас")
# These may name a person or a place too, as in "Research nurse".
NEAR_CONSENT = re.compile(
    "research|study|trial|opt(?:ed)?in|permi(?:ssion|t)|agree|authori[sz]|approv|(?<!as)signed"
    "|shar(?:e|ing)|datause|usedata|gdpr|^icf"
)
ABOUT_WITHDRAWAL = re.compile("withdr[ae]w|opt(?:ed)?out")
ABOUT_ITS_PAPERS = re.compile("date|by$|version|number|id$")


def consent_questions(sheet: Sheet, choices: Choices, *, is_english: bool) -> list[str]:
    """A refusal in a column that nobody looked at must not turn into consent."""
    is_settled = "consent" in sheet.columns or "consent" in choices.columns
    yes_or_no, questions = yes_or_no_columns(sheet), []
    for at in sheet.ignored:
        name, cells = plain(sheet.header[at]), set(sheet.cells(at))
        if ABOUT_WITHDRAWAL.search(name):
            if "withdrawn" not in choices.columns and any(map(_withdraws, cells)):
                questions.append(f"Column {letter(at)} may hold withdrawals. Say whether it does.")
            continue
        is_named = ABOUT_CONSENT.search(name) and not ABOUT_ITS_PAPERS.search(name)
        name_says_little = not (is_english and name) or NEAR_CONSENT.search(name)
        may_refuse = (name_says_little and at in yes_or_no) or LEFT & set(map(_word, cells))
        if not is_settled and (is_named or may_refuse):
            questions.append(f"Column {letter(at)} may be about consent. Say whether it is.")
    return questions[:3]


def yes_or_no_columns(sheet: Sheet) -> list[int]:
    """Those that are ignored, and hold mostly answers, of which one is a no."""

    def is_yes_or_no(cells: list[str]) -> bool:
        words = [_word(cell) for cell in cells if not is_missing(cell)]
        is_mostly_answers = 2 * sum(word in ANSWERS for word in words) > len(words)
        return is_mostly_answers and not (DENIES | WITHHELD).isdisjoint(words)

    return [at for at in sheet.ignored if is_yes_or_no(sheet.cells(at))]


def _word(cell: str) -> str:
    number = whole_number(cell)
    return plain(cell) if number is None else str(number)


def _withdraws(cell: str) -> bool:
    """A yes, a tick or a date."""
    return _word(cell) not in DENIES and not _is_blank(cell)


def read_consent(row: Row) -> bool | None:
    """None if the row does not say. Raises ValueError with the cause."""
    if _withdraws(row["withdrawn"]):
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
