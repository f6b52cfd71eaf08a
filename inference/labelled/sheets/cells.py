"""What one cell says."""

import re
import unicodedata
from datetime import datetime
from decimal import Decimal

from inference.errors import PlainError

# How people, R, pandas and databases write that they have no value, once made plain.
MISSING = {
    "",
    "na",
    "nan",
    "nil",
    "nk",
    "none",
    "null",
    "missing",
    "notapplicable",
    "notavailable",
    "notknown",
    "notrecorded",
    "pending",
    "tba",
    "tbc",
    "tbd",
    "unk",
    "unknown",
}
FORMULA_ERROR = re.compile(r"#(?:N/A|NV|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|CALC!)")
SCIENTIFIC = re.compile(r"[0-9](?:[.,](?P<decimals>[0-9]+))?[eE]\+(?P<power>[0-9]{1,2})")
INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")
KEPT_AS_TEXT = re.compile(r'="(.*)"')  # Exporters write this so that Excel keeps leading zeros.


class BadSheet(PlainError):
    pass


def tidy(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        value = value.date()
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    text = INVISIBLE.sub("", unicodedata.normalize("NFC", str(value))).strip()
    return formula[1] if (formula := KEPT_AS_TEXT.fullmatch(text)) else text


def plain(text: str) -> str:
    """For comparing column names and set words: "B-Lines " is "blines"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def is_missing(text: str) -> bool:
    """Empty, a dash or a question mark, a word like "n/a", or a formula's error."""
    return plain(text) in MISSING or bool(FORMULA_ERROR.fullmatch(text))


def is_rounded(text: str) -> bool:
    """A spreadsheet writes a long number like 1.23E+11, and its last digits are gone for good."""
    match = SCIENTIFIC.fullmatch(text)
    return match is not None and len(match["decimals"] or "") < int(match["power"])


def whole_number(text: str) -> int | None:
    """Also as a spreadsheet may write it: "2.0" or "2,0". Three decimals may be thousands."""
    if SCIENTIFIC.fullmatch(text) and not is_rounded(text):
        text = f"{Decimal(text.replace(',', '.')).normalize():f}"
    match = re.fullmatch(r"\+?(\d{1,9})(?:[.,]0{0,2})?", unicodedata.normalize("NFKC", text))
    return int(match[1]) if match else None


def as_cell(value: object) -> object:
    """For writing: a spreadsheet must not run text that a user typed."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
