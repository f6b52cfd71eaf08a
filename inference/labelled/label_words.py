"""What the words and numbers in a label column mean."""

import re
from dataclasses import dataclass

from inference.labelled.sheets import BadSheet, is_missing, plain, whole_number
from inference.tasks.label import Label
from inference.tasks.scales import COVERAGE_GRADES, COVERAGE_SCALE, PRESENCE_SCALE, VIEWS

YES = {"yes", "y", "true", "present", "positive", "blinespresent", "ja", "oui", "si", "sí", "wahr"}
NO = {"no", "n", "false", "absent", "negative", "none", "noblines", "nein", "non", "falsch"}
COVERAGE_NAMES = ("grade", "coverage", "coverage grade", "B-line grade", "B-line coverage")
PRESENT, COVERAGE = "present", "coverage"  # the two ways to label on the coverage scale
PRESENCE_NAME = re.compile("blines(?!score|count)|present")
OWN = "own:"  # alone, a scale that is named after its column
MOST_SCORES = 16


def _is_blank(cell: str) -> bool:
    """A lone dash or "nil" may mean "no B-lines" as well as "no label", and is not guessed at."""
    return not cell or (is_missing(cell) and plain(cell) not in ("", "none", "nil"))


def _unexpected(cell: str, expected: str) -> ValueError:
    return ValueError(f"the label {cell[:40]!r} is not {expected}")


def read_view(cell: str) -> str:
    if _is_blank(cell):
        return ""
    if (view := plain(cell).removesuffix("view")) not in VIEWS:
        raise _unexpected(cell, "parenchymal or pleural")
    return view


def read_yes_or_no(cell: str) -> bool | None:
    if _is_blank(cell):
        return None
    word, number = plain(cell), whole_number(cell)
    if word not in YES | NO and number not in (0, 1):
        raise _unexpected(cell, "yes or no")
    return word in YES or number == 1


@dataclass(frozen=True)
class GradeScheme:
    """How one sheet grades B-lines."""

    kind: str  # PRESENT, COVERAGE, or the name of the user's own scale
    labels: tuple[str, ...]

    @property
    def scale(self) -> str:
        """That of a model that learns from it."""
        return COVERAGE_SCALE if self.kind in (PRESENT, COVERAGE) else self.kind

    def read(self, cell: str) -> Label:
        if _is_blank(cell):
            return Label()
        word, number = plain(cell), whole_number(cell)
        if self.scale == COVERAGE_SCALE and word in YES:
            return Label(grade=1, scale=PRESENCE_SCALE)
        if self.scale == COVERAGE_SCALE and word in NO:
            number = 0
        if self.kind == PRESENT:
            if number not in (0, 1):
                raise _unexpected(cell, "yes or no")
            return Label(grade=number, scale=PRESENCE_SCALE)
        if number is None or number >= len(self.labels):
            raise _unexpected(cell, f"0 to {len(self.labels) - 1}")
        return Label(grade=number, scale=self.scale)


def grade_scheme(column: str, cells: list[str], scale: str | None) -> GradeScheme:
    """Several scales run from 0 to 3, so numbers count as coverage only where the sheet says so."""
    name, numbers = plain(column), [n for cell in cells if (n := whole_number(cell)) is not None]
    # "Grade (0-3)" is coverage. Any other hint, as in "Grade (Soldati)", may name another scale.
    bare = re.sub("0(?:to)?3$", "", name).replace("blines", "bline")
    if scale is None and bare in map(plain, COVERAGE_NAMES):
        scale = COVERAGE
    elif scale is None and max(numbers, default=0) <= 1:
        if 1 in numbers and not PRESENCE_NAME.search(name):
            raise BadSheet(
                "The label column holds only 0 and 1, which may mean absent and present, or two "
                "grades. Say which: give the scale as present or as coverage."
            )
        scale = PRESENT
    if scale in (PRESENT, COVERAGE, COVERAGE_SCALE):
        return GradeScheme(PRESENT if scale == PRESENT else COVERAGE, COVERAGE_GRADES)
    scores = min(max([*numbers, 1]) + 1, MOST_SCORES)
    own = f"{OWN}{name}" if scale in (None, OWN) else str(scale)
    return GradeScheme(own, tuple(map(str, range(scores))))
