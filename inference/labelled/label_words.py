"""What the words and numbers in a label column mean."""

import re
from dataclasses import dataclass

from inference.labelled.sheets import BadSheet, is_missing, plain, whole_number
from inference.tasks.scales import COVERAGE_GRADES, COVERAGE_SCALE, GRADES, VIEWS

YES = {"yes", "y", "true", "present", "positive", "blinespresent", "ja", "oui", "si", "sí", "wahr"}
NO = {"no", "n", "false", "absent", "negative", "none", "noblines", "nein", "non", "falsch"}
COVERAGE_NAMES = ("grade", "coverage", "coverage grade", "B-line grade", "B-line coverage")
PRESENT, COVERAGE = "present", "coverage"  # the two ways to label on the coverage scale
PRESENCE_NAME = re.compile("blines(?!score|count)|present")
OWN = "own:"  # alone, a scale that is named after its column
MOST_SCORES = 16
Allowed = tuple[bool, ...]  # For each of a model's labels, whether it would be right.


@dataclass(frozen=True)
class LabelScheme:
    kind: str  # "view", PRESENT, COVERAGE, or the name of the user's own scale
    labels: tuple[str, ...]

    @property
    def scale(self) -> str:
        return COVERAGE_SCALE if self.kind in (PRESENT, COVERAGE) else self.kind

    def read(self, cell: str) -> Allowed | None:
        """None for a blank. Raises ValueError with what was expected."""
        word, number = plain(cell), whole_number(cell)
        # A lone dash or "nil" may mean "no B-lines" as well as "no label", and is not guessed at.
        if not cell or (is_missing(cell) and word not in ("", "none", "nil")):
            return None
        if self.kind == "view":
            if word.removesuffix("view") not in VIEWS:
                raise ValueError("parenchymal or pleural")
            return tuple(word.startswith(view) for view in VIEWS)
        if self.scale == COVERAGE_SCALE and (word in YES or (self.kind, number) == (PRESENT, 1)):
            return False, *[True] * (GRADES - 1)
        if self.scale == COVERAGE_SCALE and word in NO:
            number = 0
        if number is None or number >= (2 if self.kind == PRESENT else len(self.labels)):
            raise ValueError(
                "yes or no" if self.kind == PRESENT else f"0 to {len(self.labels) - 1}"
            )
        return tuple(number == score for score in range(len(self.labels)))


def label_scheme(task: str, column: str, cells: list[str], scale: str | None) -> LabelScheme:
    """Several scales run from 0 to 3, so numbers count as coverage only where that is said."""
    if task == "view":
        return LabelScheme("view", VIEWS)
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
        return LabelScheme(PRESENT if scale == PRESENT else COVERAGE, COVERAGE_GRADES)
    scores = min(max([*numbers, 1]) + 1, MOST_SCORES)
    own = f"{OWN}{name}" if scale in (None, OWN) else str(scale)
    return LabelScheme(own, tuple(map(str, range(scores))))
