"""Matching the files and patients that a sheet names to the files that are there."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from inference.labelled.sheets import is_missing, whole_number

PATIENT_IN_NAME = r"(?i)(?<![a-z])(?:patient|subject|pat|pt)[ _-]?(\d+)"


def is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.split("/"))


def names_in(folder: Path) -> list[str]:
    found = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in found if not is_hidden(name))


class FileFinder:
    """Finds a sheet's file with or without its extension or folders, in any case."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, set[str]] = defaultdict(set)
        for path in map(PurePosixPath, names):
            for start in range(len(path.parts)):
                tail = PurePosixPath(*path.parts[start:])
                for spelling in (tail, tail.with_suffix("")):
                    self._names[self._key(str(spelling))].add(str(path))

    @staticmethod
    def _key(name: str) -> str:
        spaced = " ".join(unicodedata.normalize("NFC", name).casefold().split())
        return spaced.replace("\\", "/").removeprefix("./")

    def find(self, listed: str) -> set[str]:
        parts = self._key(listed).split("/")
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        # A sheet may give the whole path on another computer, but must not contradict a folder.
        found = next((self._names[tail] for tail in tails if tail in self._names), set())
        return {name for name in found if self._fits(parts[:-1], self._key(name).split("/")[:-1])}

    @staticmethod
    def _fits(listed: list[str], actual: list[str]) -> bool:
        return all(one == other for one, other in zip(listed[::-1], actual[::-1], strict=False))


def patient_key(text: str) -> str:
    """A spreadsheet turns 007 into 7. Joining two patients is harmless here; parting one is not."""
    if is_missing(text):
        return ""
    number = whole_number(text)
    return " ".join(text.casefold().split()) if number is None else str(number)


def patient_in_name(name: str, pattern: str = PATIENT_IN_NAME) -> str:
    match = re.search(pattern, name)
    return patient_key(match[match.lastindex or 0]) if match else ""
