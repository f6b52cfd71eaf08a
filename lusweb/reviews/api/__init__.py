"""The API of the reading room, the report, the repair page and the nurse's home."""
