"""What an import understood and did."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from inference.labelled.sheets import Field, Sheet
from inference.labelled.sheets.columns import cells_at, letter
from inference.labelled.sheets.files import ENCODINGS
from inference.labelled.sheets.table import Tab

MOST_LISTED, MOST_ROWS, LONGEST_CELL = 200, 10, 80
# What the importer states. Only the first two let patients into research.
CONSENT_BASES = {
    "consent": "Each patient has consented to research",
    "approval": "A licence or an ethics approval allows research",
    "none": "No research use",
}


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    sheet: Sheet | None = None
    fields: Mapping[str, Field] = field(default_factory=dict)
    imported_tabs: list[int] = field(default_factory=list)  # earlier, from the same upload
    tabs_left: list[Tab] = field(default_factory=list)
    lists_the_erased: bool = False

    def refuse(self, problem: str) -> None:
        self.counts["left out"] += 1
        if len(self.problems) < MOST_LISTED:
            self.problems.append(problem)

    def refuse_erased(self, problem: str) -> None:
        """Neither the problem nor the sheet's examples may put their name back in the database."""
        self.refuse(problem)
        self.lists_the_erased = True

    def show(self, **row: Any) -> None:
        """One of the first rows, as it will be stored."""
        if len(self.rows) < MOST_ROWS:
            self.rows.append(row)

    def note_consent_not_given(self, patients: int) -> None:
        if patients:
            self.notes.append(
                f"Patients who are here already with no research consent: {patients:,}. An import "
                "never gives it to them. Record it under Patients."
            )

    def read(self, sheet: Sheet, fields: Mapping[str, Field]) -> None:
        self.sheet, self.fields = sheet, fields
        self.tabs_left = [
            tab
            for tab in sheet.tabs
            if tab.has_table and not tab.is_read and tab.place not in self.imported_tabs
        ]
        self.notes += [
            f"The tab “{tab.name}” is not read. Each tab is an import of its own."
            for tab in self.tabs_left
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "counts": dict(self.counts),
            "problems": self.problems,
            "notes": self.notes,
            "rows": self.rows,
            "sheet": self.sheet and self._describe(self.sheet),
        }

    def _describe(self, sheet: Sheet) -> dict[str, Any]:
        field_at = {at: name for name, at in sheet.columns.items()}
        quotable = [] if self.lists_the_erased else [cells for _, cells in sheet.lines[:100]]
        columns = [
            {
                "column": letter(at),
                "header": sheet.header[at][:LONGEST_CELL],
                "field": field_at.get(at),
                "examples": [cell[:LONGEST_CELL] for cell in cells_at(quotable, at)[:2]],
            }
            for at in sorted([*field_at, *sheet.ignored])
        ]
        return {
            "columns": columns,
            "fields": {name: each.title for name, each in self.fields.items()},
            "header_row": sheet.header_row,
            "tabs": [asdict(tab) | {"is_left": tab in self.tabs_left} for tab in sheet.tabs],
            "encoding": sheet.encoding or None,
            "encodings": {} if sheet.tabs else ENCODINGS,
        }
