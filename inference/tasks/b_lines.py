"""B-line coverage, graded on the lung's surface only (Ignesti et al.)."""

from typing import TYPE_CHECKING

from inference.arrays import Floats
from inference.tasks.label import Label
from inference.tasks.scales import COVERAGE_GRADES, COVERAGE_SCALE, GRADES, PLEURAL, PRESENCE_SCALE
from inference.tasks.task import Output, Prediction, Summary, Task

if TYPE_CHECKING:
    from inference.runtime.card import Card


class BLines(Task):
    name = "b_lines"
    labels = COVERAGE_GRADES
    scale = COVERAGE_SCALE
    needs = ("view",)
    outputs = (
        Output("grade", int, "grade", "model_grade"),
        Output("probability", float, "b_line_probability", "model_b_line_probability"),
        Output("scale", str, "scale", "model_scale"),
        Output("model", str, "b_line_model", "b_line_model"),
    )
    probability_key = "probability"

    def summarise(
        self, prediction: Prediction, abstained: str | None, **needed: Summary | None
    ) -> Summary:
        abstained = abstained or _why_ungraded(prediction, needed["view"])
        return {
            "grade": None if abstained else prediction.verdict.label,
            "probability": prediction.probability,
            "abstained": abstained,
            "scale": prediction.card.scale,
        } | prediction.basis()

    def label_of(self, summary: Summary) -> int | None:
        return summary["grade"]

    def classes(self, label: Label, scale: str) -> tuple[int, ...]:
        if label.grade is None:
            return ()
        if (label.scale, scale) == (PRESENCE_SCALE, COVERAGE_SCALE):
            return tuple(range(1, GRADES)) if label.grade else (0,)
        return (label.grade,) if label.scale == scale else ()  # Scales are never converted.

    def curves(self, probabilities: Floats) -> dict[str, Floats]:
        grades = {f"grade_{grade}": curve for grade, curve in enumerate(probabilities.T)}
        return {"b_lines": 1 - probabilities[:, 0], **grades}

    def caption(self, summary: Summary) -> str:
        return f"P(any B-lines)   grade {summary['grade']}"

    def heat(self, probabilities: Floats) -> float:
        """A map is relative, and so has a peak even on a frame with no B-lines."""
        return float(1 - probabilities[0])

    def why_unfit(self, card: "Card") -> str:
        if (card.scale, len(card.labels)) == (COVERAGE_SCALE, GRADES):
            return ""
        return f"Its scale is {card.scale}, and physicians read on {COVERAGE_SCALE}. Scales are never converted."


def _why_ungraded(prediction: Prediction, view: Summary | None) -> str | None:
    if view is None:
        return "view_unknown"
    if view["label"] == PLEURAL:
        return "pleural_view"
    if prediction.verdict.label and not prediction.card.knows_grades:
        return "present_but_ungraded"
    return None


B_LINES = BLines()
