"""Read a table from CSV or XLSX, as spreadsheets really save them and people really type them."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from inference.errors import PlainError

MAX_BYTES, MAX_ROWS = 50 * 2**20, 500_000
TITLE_ROWS = 30  # The header may stand under this many.
SEPARATORS = ",;\t|"
Grid = list[list[str]]


class BadSheet(PlainError):
    pass


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]

    def __getitem__(self, field: str) -> str:
        return self.cells.get(field, "")


@dataclass(frozen=True)
class Sheet:
    headers: dict[str, str]  # for each field that was found, its column's own name
    rows: list[Row]


def plain(text: str) -> str:
    """For comparing column names and set words: "B-Lines " is "blines"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def whole_number(text: str) -> int | None:
    """Also as a spreadsheet may write it: "2.0" or "2,0". Three decimals may be thousands."""
    match = re.fullmatch(r"\+?(\d{1,9})(?:[.,]0{0,2})?", unicodedata.normalize("NFKC", text))
    return int(match[1]) if match else None


def read_sheet(
    path: Path, fields: Mapping[str, Collection[str]], required: Collection[str]
) -> Sheet:
    """`fields` gives the column names that each field may go by, the best first."""
    if path.stat().st_size > MAX_BYTES:
        raise BadSheet("The sheet is larger than 50 MB.")
    nearest: list[str] = []
    for grid in _workbook(path) if zipfile.is_zipfile(path) else _text_readings(path):
        for at, header in enumerate(grid[:TITLE_ROWS]):
            columns = _columns(header, fields)
            if set(required) <= set(columns):
                return Sheet({f: header[c] for f, c in columns.items()}, _rows(grid, at, columns))
            nearest = max(nearest, list(filter(None, header)), key=len)
    found = _columns(nearest, fields)
    missing = "; ".join(" or ".join(fields[field]) for field in required if field not in found)
    raise BadSheet(
        f"The sheet needs a column named {missing}. Its header has {len(nearest)} columns."
    )


def _columns(header: list[str], fields: Mapping[str, Collection[str]]) -> dict[str, int]:
    names, columns = [plain(cell) for cell in header], {}
    for field, aliases in fields.items():
        if name := next((plain(alias) for alias in aliases if plain(alias) in names), None):
            if names.count(name) > 1:
                raise BadSheet(f"Two columns are named {header[names.index(name)]!r}. Rename one.")
            columns[field] = names.index(name)
    return columns


def _rows(grid: Grid, header_at: int, columns: dict[str, int]) -> list[Row]:
    header, rows = grid[header_at], []
    for number, cells in enumerate(grid[header_at + 1 :], header_at + 2):
        if any(cells[len(header) :]):
            raise BadSheet(f"Row {number} has more cells than the header. Is a comma unquoted?")
        values = {field: cells[at] if at < len(cells) else "" for field, at in columns.items()}
        if any(values.values()) and cells != header:
            rows.append(Row(number, values))
    return rows


def _tidy(value: object) -> str:
    if isinstance(value, datetime):
        value = value.date()
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    text = unicodedata.normalize("NFC", "" if value is None else str(value))
    return re.sub("[\0\u200b\ufeff]", "", text).strip()


def _text_readings(path: Path) -> Iterator[Grid]:
    """The right separator is the one under which the header appears."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadSheet('The sheet is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.') from None
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            yield _limited(reader)
        except csv.Error:
            raise BadSheet(f"Row {reader.line_num} cannot be read. Is a quote left open?") from None


def _workbook(path: Path) -> Iterator[Grid]:
    import openpyxl  # slow to import

    with path.open("rb") as file:
        try:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > 10 * MAX_BYTES:
                raise BadSheet("The workbook unpacks to more than 500 MB.")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs state the size wrongly.
                yield _limited(sheet.iter_rows(values_only=True))
        except BadSheet:
            raise
        except Exception:  # openpyxl raises many kinds for bad data.
            raise BadSheet("The sheet is not an .xlsx workbook that can be read.") from None


def _limited(rows: Iterator[Collection[object]]) -> Grid:
    grid: Grid = []
    for row in rows:
        grid.append(list(map(_tidy, row)))
        if len(grid) > MAX_ROWS:
            raise BadSheet(f"The sheet has more than {MAX_ROWS:,} rows.")
    return grid


def as_cell(value: object) -> object:
    """For writing: a spreadsheet must not run text that a user typed."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
