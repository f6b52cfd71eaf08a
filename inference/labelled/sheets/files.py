"""From a file to rows of text."""

import csv
import io
import math
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import charset_normalizer

from inference.labelled.sheets.cells import BadSheet, tidy

MAX_BYTES, MAX_ROWS, MAX_CELLS = 50 * 2**20, 500_000, 20_000_000
LAST_ROW = 2**20  # of a spreadsheet
SEPARATORS = ",;\t|"
USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Given more, the library misreads short sheets.
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "utf_16_le": "UTF-16 with no byte-order mark",
}
OLD_OFFICE_FILE = b"\xd0\xcf\x11\xe0"
NOT_A_WORKBOOK = (
    "The sheet is not an .xlsx workbook that can be read. Save it as .xlsx with no password, "
    "or as CSV."
)
Line = tuple[int, list[str]]  # a row's number as a spreadsheet shows it, and its cells


class UnknownEncoding(BadSheet):
    pass


@dataclass(frozen=True)
class Grid:
    """One tab of a workbook, or a text file read with one separator."""

    lines: Callable[[], Iterator[Line]]  # those that are not empty
    tab: str = ""
    is_hidden: bool = False
    encoding: str = ""


@contextmanager
def grids_in(path: Path, encoding: str | None) -> Iterator[list[Grid]]:
    if path.stat().st_size > MAX_BYTES:
        raise BadSheet("The sheet is larger than 50 MB.")
    content = path.read_bytes()
    if content.startswith(OLD_OFFICE_FILE):
        raise BadSheet(NOT_A_WORKBOOK)
    if not content.startswith(b"PK\3\4"):
        yield _text_grids(content, encoding)
        return
    book = _workbook(content)
    try:
        yield [
            Grid(partial(_tab_lines, tab), tab.title, tab.sheet_state != "visible")
            for tab in book.worksheets
        ]
    finally:
        book.close()


def _text_grids(content: bytes, encoding: str | None) -> list[Grid]:
    decoded = charset_normalizer.from_bytes(
        content,
        cp_isolation=[encoding] if encoding else USUAL_ENCODINGS,
        # A sheet is mostly punctuation, which the library takes for noise. The user's choice wins.
        threshold=math.inf if encoding else 1.0,
        preemptive_behaviour=False,
    ).best()
    if decoded is None:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise UnknownEncoding(
            f"The sheet is not text in {tried}. Choose its encoding, or give an .xlsx."
        )
    text = str(decoded).removeprefix("\ufeff")
    return [
        Grid(partial(_text_lines, text, separator), encoding=decoded.encoding)
        for separator in SEPARATORS
    ]


def _text_lines(text: str, separator: str) -> Iterator[Line]:
    return _filled(_records(io.StringIO(text, newline=None).readlines(), separator))


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number, start, width = 1, 0, 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                _check_quotes(lines[start : reader.line_num], separator, width)
            yield cells
            number, start, width = number + 1, reader.line_num, max(width, len(cells))
    except csv.Error:
        raise BadSheet(
            f"Row {number} has a quote that is left open, and swallows the rows after it. "
            "Remove the quote or close it."
        ) from None


def _check_quotes(lines: list[str], separator: str, width: int) -> None:
    """A cell may hold line breaks. Two stray quotes make such a cell too, out of whole rows."""
    list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    if width > 1 and sum(line.count(separator) >= width - 1 for line in lines) > 1:
        raise csv.Error


def _workbook(content: bytes) -> Any:
    import openpyxl  # slow to import

    with _reading_workbook():
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(part.file_size for part in parts) > 10 * MAX_BYTES:
            raise BadSheet("The workbook unpacks to more than 500 MB.")
        return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)


def _tab_lines(tab: Any) -> Iterator[Line]:
    with _reading_workbook():
        tab.reset_dimensions()  # Some programs state the size wrongly.
        yield from _filled(tab.iter_rows(values_only=True))


@contextmanager
def _reading_workbook() -> Iterator[None]:
    try:
        yield
    except BadSheet:
        raise
    except Exception:  # openpyxl raises many kinds for bad data.
        raise BadSheet(NOT_A_WORKBOOK) from None


def _filled(rows: Iterable[Sequence[object]]) -> Iterator[Line]:
    """Only what holds something counts towards the limits: a style alone makes a row or a cell."""
    row_count = cell_count = 0
    for number, row in enumerate(rows, 1):
        if row_count > MAX_ROWS or number > LAST_ROW:
            raise BadSheet(f"The sheet has more than {MAX_ROWS:,} rows.")
        if cell_count > MAX_CELLS:
            raise BadSheet(f"The sheet has more than {MAX_CELLS:,} cells.")
        width = len(row)
        while width and row[width - 1] is None:
            width -= 1
        if any(cells := list(map(tidy, row[:width]))):
            row_count, cell_count = row_count + 1, cell_count + width
            yield number, cells
