"""What an import understood and did. Text from its files stays in lists, where erasure finds it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from inference.sheets import Field, Sheet
from inference.sheets.columns import letter
from inference.sheets.files import ENCODINGS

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
    sheet: dict[str, Any] | None = None
    fields_found: Collection[str] = ()
    has_unread_tabs: bool = False

    def refuse(self, problem: str) -> None:
        self.counts["left out"] += 1
        if len(self.problems) < MOST_LISTED:
            self.problems.append(problem)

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

    def describe(self, sheet: Sheet, fields: Mapping[str, Field]) -> None:
        field_at = {at: name for name, at in sheet.columns.items()}
        columns = [
            {
                "column": letter(at),
                "header": sheet.header[at][:LONGEST_CELL],
                "field": field_at.get(at),
                "examples": [cell[:LONGEST_CELL] for cell in sheet.cells(at)[:2]],
            }
            for at in sorted([*field_at, *sheet.ignored])
        ]
        self.sheet = {
            "columns": columns,
            "fields": {name: each.title for name, each in fields.items()},
            "header_row": sheet.header_row,
            "tabs": [
                {
                    "place": place,
                    "name": tab.name,
                    "is_read": tab.is_read,
                    "has_table": tab.has_table,
                }
                for place, tab in enumerate(sheet.tabs, 1)
            ],
            "encoding": sheet.encoding or None,
            "encodings": ENCODINGS if sheet.encoding else {},
        }
        self.fields_found = sheet.columns.keys()
        self.has_unread_tabs = bool(sheet.unread_tabs)
        self.notes += [
            f"The tab “{name}” is not read. Import it next." for name in sheet.unread_tabs
        ]

    def offer_encodings(self) -> None:
        self.sheet = {
            "columns": [],
            "fields": {},
            "header_row": None,
            "tabs": [],
            "encoding": None,
            "encodings": ENCODINGS,
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "counts": dict(self.counts),
            "problems": self.problems,
            "notes": self.notes,
            "rows": self.rows,
            "sheet": self.sheet,
        }
