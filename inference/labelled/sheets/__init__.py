"""Tables from CSV or XLSX, as spreadsheets really save them and people really type them."""

from inference.labelled.sheets.cells import (
    BadSheet,
    as_cell,
    is_missing,
    is_rounded,
    plain,
    whole_number,
)
from inference.labelled.sheets.columns import Field
from inference.labelled.sheets.table import Choices, Row, Sheet, read_sheet

__all__ = [
    "BadSheet",
    "Choices",
    "Field",
    "Row",
    "Sheet",
    "as_cell",
    "is_missing",
    "is_rounded",
    "plain",
    "read_sheet",
    "whole_number",
]
