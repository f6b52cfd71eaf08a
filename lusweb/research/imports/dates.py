"""Dates as people type them. Whether day or month comes first is settled for a whole column."""

import calendar
import re
import unicodedata
from collections.abc import Iterable
from datetime import date

from inference.labelled.sheets import BadSheet, Row

ORDERS = ("day-first", "month-first")
MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_name) if name}
TIME = re.compile(r"[T\s]+\d{1,2}:\d\d.*")
NUMERIC = re.compile(r"(\d{1,2})[./\- ]+(\d{1,2})[./\- ]+\d{4}")
HINTS = {
    "day-first": re.compile(r"(?i)\b(?:dd?|jj|tt|gg)\W?mm?\W?[yaj]{2}"),
    "month-first": re.compile(r"(?i)\bmm?\W?dd?\W?yy"),
}


def _bare(text: str) -> str:
    return TIME.sub("", unicodedata.normalize("NFKC", text)).strip(" .'").lower()


def column_order(rows: Iterable[Row], field: str, header: str, stated: str | None) -> str:
    """The header may say it too, as in "(dd/mm/yyyy)", if no date says otherwise."""
    pairs = [
        (row, int(m[1]), int(m[2])) for row in rows if (m := NUMERIC.fullmatch(_bare(row[field])))
    ]
    seen = {ORDERS[second > 12] for _, first, second in pairs if (first > 12) != (second > 12)}
    seen |= {order for order, hint in HINTS.items() if hint.search(header)}
    if stated or len(seen) == 1:
        return stated or seen.pop()
    if doubtful := next((row for row, first, second in pairs if first != second), None):
        raise BadSheet(
            f"Row {doubtful.number}: the dates may have the day or the month first. "
            "Say which, or write them like 1941-03-09."
        )
    return ORDERS[0]


def read_date(text: str, order: str) -> date:
    """Raises ValueError with the cause."""
    bare = _bare(text)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", bare):  # Spreadsheets count from 1900, or from 1904.
        raise ValueError("the date is a spreadsheet's day number. Format the column as dates")
    parts = re.findall(r"\d+|[a-z]{3,}", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", bare))
    numbers = [part for part in parts if part.isdigit()]
    named = [
        n for part in parts if part.isalpha() for name, n in MONTHS.items() if name.startswith(part)
    ]
    years = [part for part in numbers if len(part) == 4]
    if len(years) != 1 or len(numbers) + len(named) != 3 or len(named) > 1:
        raise ValueError("write the date with a day, a month and a four-digit year")
    rest = [int(part) for part in numbers if len(part) != 4]
    if named:
        month, day = named[0], rest[0]
    else:
        month, day = rest if numbers[0] == years[0] or order == "month-first" else rest[::-1]
    try:
        return date(int(years[0]), month, day)
    except (ValueError, OverflowError):
        raise ValueError("there is no such date") from None
