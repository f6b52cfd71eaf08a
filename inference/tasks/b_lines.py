"""B-line coverage, graded on the lung's surface only (Ignesti et al.)."""

from typing import TYPE_CHECKING

from inference.arrays import Floats
from inference.tasks.classifying import Classification, ClassifyingTask
from inference.tasks.fast_recipe import DISTIL, FAST
from inference.tasks.label import Label
from inference.tasks.lung_map.grading import graded_with_map
from inference.tasks.scales import (
    COVERAGE_GRADES,
    COVERAGE_SCALE,
    GRADES,
    PARENCHYMAL,
    PLEURAL,
    PRESENCE_SCALE,
)
from inference.tasks.task import Context, Output, Summary
from inference.tasks.view import VIEW

if TYPE_CHECKING:
    from inference.runtime.card import Card

WORST_WINDOW = {"window_s": 0.5}
_FAST = FAST | {"stride": 16, "focus": 0.3, "clip_rule": WORST_WINDOW}
PRESETS = {
    "fast": _FAST,
    "ensemble": _FAST | {"weak_models": 5, "epochs": 3},
    "distil": DISTIL | {"clip_rule": WORST_WINDOW},
    "tiassisto": {
        "preprocessing": {"size_px": 512, "colour": True, "resize": "bilinear", "level": False},
        "own_statistics": True,
        "augmentation": {"zoom": 0.2, "rotation_degrees": 20, "vertical_shift": 0.1, "shear": 0.1},
        "optimiser": "adabelief",
        "learning_rate": 1e-3,
        "schedule": "constant",
        "batch": 8,
        "epochs": 200,  # The paper stops by patience alone.
        "patience": 10,
        "weak_models": 5,
        "clip_rule": WORST_WINDOW,
    },
}


class BLines(ClassifyingTask):
    name = "b_lines"
    noun = "B-line"
    labels = COVERAGE_GRADES
    scale = COVERAGE_SCALE
    outputs = (
        Output("grade", int, "grade", "model_grade"),
        Output("probability", float, "b_line_probability", "model_b_line_probability"),
        Output("scale", str, "scale", "model_scale"),
        Output("model", str, "b_line_model", "b_line_model"),
        Output("count", int, "b_line_count", "model_b_line_count"),
        Output("coverage", float, "b_line_coverage", "model_b_line_coverage"),
        Output("unsure", bool, "b_lines_unsure", "model_b_lines_unsure"),
    )
    probability_key = "probability"

    presets = PRESETS
    sheet_field = "label"
    views = (PARENCHYMAL,)

    def summarise(self, prediction: Classification, context: Context) -> Summary:
        abstained = context.abstained or _why_ungraded(prediction, context.summaries.get(VIEW.name))
        return {
            **graded_with_map(None if abstained else prediction, context),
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
        count = "" if summary["count"] is None else f", count {summary['count']}"
        return f"P(any B-lines)   grade {summary['grade']}{count}{', unsure' * summary['unsure']}"

    def heat(self, probabilities: Floats) -> float:
        """A map is relative, and so has a peak even on a frame with no B-lines."""
        return float(1 - probabilities[0])

    def why_unfit(self, card: "Card") -> str:
        if (card.scale, len(card.labels)) == (COVERAGE_SCALE, GRADES):
            return ""
        return f"Its scale is {card.scale}, and physicians read on {COVERAGE_SCALE}. Scales are never converted."


def _why_ungraded(prediction: Classification, view: Summary | None) -> str | None:
    if view is None:
        return "view_unknown"
    if view["label"] == PLEURAL:
        return "pleural_view"
    if prediction.verdict.label and not prediction.card.knows_grades:
        return "present_but_ungraded"
    return None


B_LINES = BLines()
