"""Which column holds which field."""

import re
import string
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from inference.labelled.sheets.cells import plain

# What a header says of how to fill it in: "(Y/N)", "[optional]", "dd/mm/yyyy".
HINT = re.compile(
    r"\(.*?\)|\[.*?\]|\by(?:es)?\s*(?:/|or)\s*no?\b|\b(?:[dmy]{2,4}\W?){3}$|\b\d\s*[-–]\s*\d$"
)
PLAIN_HINT = re.compile(r"(?:yes|true|false|or|optional|required|[dmynosjat\d])*")
SHORT_FOR_NUMBER = re.compile(r"(?<=\w)[\s_.]+(?:no|nr|num|n[°º])\W*$|(?<=\w)\s*#$")
OF_THE_PATIENT = re.compile(r"^(?:patient|pt)(?:['’]?s)?[\W_]*")


@dataclass(frozen=True)
class Field:
    title: str
    names: tuple[str, ...]  # that its column may go by, the best first
    # Given a column's name and its cells, whether it holds this field. Some names say too little.
    suits: Callable[[str, Sequence[str]], bool] = lambda name, cells: True

    @cached_property
    def _keys(self) -> list[str]:
        return [_key(name) for name in self.names]

    def rank(self, header: str) -> tuple[bool, int, int] | None:
        """Lower is a better match. "Name (next of kin)" is worse than any other name for a name."""
        ranks = [
            (extras > 0 and is_qualified(header), self._keys.index(key), extras)
            for extras, key in enumerate(_readings(header))
            if key in self._keys
        ]
        return min(ranks, default=None)


def is_qualified(header: str) -> bool:
    """Whether its brackets say more than how to fill the column in."""
    return not all(PLAIN_HINT.fullmatch(plain(hint)) for hint in HINT.findall(_tidied(header)))


def _tidied(header: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", header[:100]).casefold().split())


def _key(name: str) -> str:
    return plain(name).removesuffix("s")


def _readings(header: str) -> list[str]:
    text = _tidied(header)
    bare = SHORT_FOR_NUMBER.sub(" number", HINT.sub("", text).strip())
    return [_key(text), _key(bare), _key(OF_THE_PATIENT.sub("", bare))]


def letter(index: int) -> str:
    """A column's name in a spreadsheet: A to Z, then AA."""
    before, last = divmod(index, 26)
    return (letter(before - 1) if before else "") + string.ascii_uppercase[last]


def named(header: list[str], name: str) -> list[int]:
    return [at for at, cell in enumerate(header) if cell and plain(cell) == plain(name)]


def chosen_columns(header: list[str], choice: str) -> list[int]:
    """By its name, or else by its place, as in "column C"."""
    place = choice.upper().removeprefix("COLUMN ")
    return named(header, choice) or [at for at in range(len(header)) if letter(at) == place]


def match_columns(
    header: list[str],
    rows: list[list[str]],
    fields: Mapping[str, Field],
    chosen: Mapping[str, str],
) -> tuple[dict[str, int], list[str]]:
    """Each field's column, and what the user must settle. An empty choice leaves a field out."""
    columns: dict[str, int] = {}
    questions = []
    for name in sorted(fields, key=lambda name: name not in chosen):
        field = fields[name]
        if name not in chosen:
            found = _best(field, header, rows, set(columns.values()))
        elif not chosen[name]:
            continue
        elif not (found := chosen_columns(header, chosen[name])):
            questions.append(f"The sheet needs a column named {chosen[name]}, and has none.")
        if len(found) > 1:
            places = " and ".join(map(letter, found[:2]))
            questions.append(f"Two columns, {places}, may be the {field.title}. Choose one.")
        elif found and found[0] in columns.values():
            questions.append(f"Column {letter(found[0])} is chosen for two fields.")
        elif found:
            columns[name] = found[0]
    return columns, questions


def cells_at(rows: list[list[str]], at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row) and row[at]]


def _best(field: Field, header: list[str], rows: list[list[str]], taken: set[int]) -> list[int]:
    ranks = {
        at: rank
        for at, name in enumerate(header)
        if at not in taken and (rank := field.rank(name)) and field.suits(name, cells_at(rows, at))
    }
    return [at for at, rank in ranks.items() if rank == min(ranks.values())]
