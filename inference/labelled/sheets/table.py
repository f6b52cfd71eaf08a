"""Finding the table in a file: its tab, its header and its rows."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from inference.labelled.sheets.cells import BadSheet, plain
from inference.labelled.sheets.columns import Field, cells_at, letter, match_columns, named
from inference.labelled.sheets.files import Grid, Line, UnknownEncoding, grids_in

TITLE_ROWS = 30  # The header may stand under this many.
MAX_COLUMNS = 1000


@dataclass(frozen=True)
class Choices:
    """What the user chose for their sheet. The rest is found without being told."""

    columns: Mapping[str, str] = field(default_factory=dict)  # by field; "" for none
    tab: str | None = None  # its name, or its place, as in "tab 2"
    encoding: str | None = None
    header_row: int | None = None  # 0 if there is none


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]

    def __getitem__(self, field: str) -> str:
        return self.cells.get(field, "")


@dataclass(frozen=True)
class Tab:
    place: int  # from 1
    name: str
    is_read: bool
    has_table: bool  # with the columns that are needed


@dataclass(frozen=True)
class Sheet:
    header_row: int
    header: list[str]
    columns: dict[str, int]  # for each field that was found
    lines: list[Line]
    tabs: list[Tab]  # none in a text file
    encoding: str  # none in a workbook
    questions: list[str]  # what must be settled before any row can be trusted

    def rows(self) -> list[Row]:
        if self.questions:
            raise BadSheet(" ".join(self.questions))
        return [
            Row(number, {name: _cell(cells, at) for name, at in self.columns.items()})
            for number, cells in self.lines
        ]

    def name_of(self, field: str) -> str:
        return self.header[self.columns[field]] if field in self.columns else ""

    def cells(self, at: int) -> list[str]:
        return cells_at([cells for _, cells in self.lines], at)

    @property
    def ignored(self) -> list[int]:
        """The columns that hold something, and are no field."""
        unused = (at for at in range(len(self.header)) if at not in self.columns.values())
        return [at for at in unused if any(_cell(cells, at) for _, cells in self.lines)]

    def describe(self, at: int) -> str:
        return f"{letter(at)} ({self.header[at]})" if self.header[at] else letter(at)


@dataclass(frozen=True)
class _Header:
    grid: Grid
    line: Line
    is_enough: bool
    known: int  # how many fields it names

    @property
    def filled(self) -> int:
        return sum(map(bool, self.line[1]))

    @property
    def merit(self) -> tuple[bool, int, int]:
        return self.is_enough, self.known, self.filled


def read_sheet(
    path: Path, fields: Mapping[str, Field], required: Collection[str], choices: Choices
) -> Sheet:
    """What the user could settle by choosing is left in the sheet's questions, and not raised."""
    if unknown := set(choices.columns) - set(fields):
        raise BadSheet(f"This sheet has no field {min(unknown)}, only {', '.join(fields)}.")
    try:
        return _read(path, fields, required, choices)
    except UnknownEncoding as question:
        return Sheet(1, [], {}, [], [], "", [str(question)])


def _read(
    path: Path, fields: Mapping[str, Field], required: Collection[str], choices: Choices
) -> Sheet:
    with grids_in(path, choices.encoding) as grids:
        headers = [_find_header(grid, fields, required, choices) for grid in grids]
        best = _choose(headers, choices.tab)
        grid, (header_row, header) = best.grid, best.line
        if choices.header_row not in (None, header_row):  # That row is empty, or there is none.
            header_row, header = choices.header_row or 0, []
        lines = [line for line in grid.lines() if line[0] > header_row]
    if not header and not lines:
        raise BadSheet("The sheet is empty.")
    questions = []
    if header and grid.encoding:  # In a workbook, a cell cannot slip into the next column.
        questions += _overlong(lines, len(header))
    lines = [line for line in lines if not _repeats(line[1], header)]
    width = max([len(header), *(len(cells) for _, cells in lines)])
    if width > MAX_COLUMNS:
        raise BadSheet(f"The sheet has more than {MAX_COLUMNS:,} columns.")
    header = header + [""] * (width - len(header))
    columns, doubts = match_columns(header, [cells for _, cells in lines], fields, choices.columns)
    questions += doubts or [_needs(fields[name]) for name in required if name not in columns]
    tabs = [
        Tab(place, each.grid.tab, each is best, each.is_enough)
        for place, each in enumerate(headers, 1)
        if each.grid.tab
    ]
    return Sheet(header_row, header, columns, lines, tabs, grid.encoding, questions)


def _needs(field: Field) -> str:
    return f"The sheet needs a column named {field.names[0]}, or one chosen as such."


def _find_header(
    grid: Grid, fields: Mapping[str, Field], required: Collection[str], choices: Choices
) -> _Header:
    top: list[Line] = []
    with suppress(BadSheet):  # It is raised again if this grid is the one to be read.
        for line in islice(grid.lines(), max(TITLE_ROWS, choices.header_row or 0)):
            top.append(line)
    if choices.header_row is not None:
        top = [line for line in top if line[0] == choices.header_row] or top[:1]

    def judged(line: Line) -> _Header:
        cells = line[1][:MAX_COLUMNS]
        known = {name for name, each in fields.items() if any(map(each.rank, filter(None, cells)))}
        known |= {name for name, choice in choices.columns.items() if named(cells, choice)}
        return _Header(grid, line, known >= set(required), len(known))

    headers = [judged(line) for line in top]
    if enough := next((each for each in headers if each.is_enough), None):
        return enough
    # Where no name is known, as in another language, it is the first row that is not a title.
    widest = max((each.filled for each in headers), default=0)
    likely = [each for each in headers if 2 * each.filled > widest]
    return max(likely, key=lambda each: each.known, default=_Header(grid, (0, []), False, 0))


def _choose(headers: list[_Header], tab: str | None) -> _Header:
    if not headers:
        raise BadSheet("The sheet is empty.")
    if not headers[0].grid.tab:  # The right separator is the one under which the header appears.
        return max(headers, key=lambda each: each.merit)
    if tab is None:
        shown = [each for each in headers if not each.grid.is_hidden] or headers
        enough = [each for each in shown if each.is_enough]
        return enough[0] if enough else max(shown, key=lambda each: each.merit)
    by_place = {f"tab {place}": each for place, each in enumerate(headers, 1)}
    by_name = {each.grid.tab.casefold(): each for each in headers}
    if found := (by_place | by_name).get(tab.casefold()):
        return found
    raise BadSheet(f"The workbook has no such tab. Give a name, or tab 1 to tab {len(headers)}.")


def _overlong(lines: list[Line], width: int) -> list[str]:
    numbers = (number for number, cells in lines if any(cells[width:]))
    message = "Row {} has more cells than the header. Is a comma unquoted?"
    return [message.format(number) for number in islice(numbers, 1)]


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Lists that were pasted together have their header again."""
    pairs = (plain(name) == plain(_cell(cells, at)) for at, name in enumerate(header))
    return bool(header) and all(pairs)


def _cell(cells: list[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""
