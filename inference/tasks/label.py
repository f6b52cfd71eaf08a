"""The one form of a label, whether it comes from a reader, a sheet, an export or the simulator."""

from dataclasses import dataclass

from inference.tasks.scales import COVERAGE_SCALE, PLEURAL, PRESENCE_SCALE


@dataclass(frozen=True)
class Label:
    """What a clip, or a range of its frames, shows. `Task.classes` turns it into a model's terms."""

    view: str = ""  # one of VIEWS, or "" where none was given
    grade: int | None = None  # of B-lines, on `scale`
    scale: str = COVERAGE_SCALE
    unreadable: bool = False
    effusion: bool | None = None  # None where nobody said
    consolidation: bool | None = None

    def __str__(self) -> str:
        """Its main finding. Only the surface of the lung is graded, so a pleural view comes first."""
        if self.unreadable:
            return "Unreadable"
        if self.view == PLEURAL or self.grade is None:
            return self.view.capitalize() or "Unlabelled"
        if self.scale == PRESENCE_SCALE:
            return "B-lines present" if self.grade else "No B-lines"
        return f"Grade {self.grade}" + ("" if self.scale == COVERAGE_SCALE else f" ({self.scale})")
