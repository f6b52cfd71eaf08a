"""One story from two models: the B-line model says whether, and the map how many and where."""

from typing import TYPE_CHECKING, cast

from inference.tasks.classifying import Classification
from inference.tasks.lung_map import LUNG_MAP
from inference.tasks.scales import COVERAGE_SCALE, GRADES, coverage_grade
from inference.tasks.task import Context, Summary

if TYPE_CHECKING:
    from inference.tasks.lung_map.mapped import Mapped

NEAR_THRESHOLD, MODELS_DISAGREE = "near_threshold", "models_disagree"
NEAR = 0.1  # of probability, on either side
# How sure the map must be of a ray. The first that fits the grade is taken.
AGREEING_LEVELS = (0.5, 0.4, 0.6, 0.3, 0.7)
LEVELS = (*AGREEING_LEVELS, 0.2, 0.8, 0.1)
UNCOUNTED = dict.fromkeys(("count", "coverage", "count_frame", "outlined_from"))


def graded_with_map(graded: Classification | None, context: Context) -> Summary:
    """The grade, the count and the coverage, and whether they are unsure. None is an ungraded clip."""
    if graded is None:
        return {"grade": None, **UNCOUNTED, "unsure": False, "why_unsure": None}
    story, disagree = {"grade": graded.verdict.label, **UNCOUNTED}, False
    if mapped := cast("Mapped | None", context.predictions.get(LUNG_MAP.name)):
        counted, disagree = (_some if graded.verdict.label else _none)(graded, mapped)
        story |= counted
    is_near = abs(graded.probability - graded.verdict.threshold) < NEAR
    why = NEAR_THRESHOLD if is_near else MODELS_DISAGREE if disagree else None
    return story | {"unsure": why is not None, "why_unsure": why}


def _none(graded: Classification, mapped: "Mapped") -> tuple[Summary, bool]:
    sees_some = mapped.verdicts["b_lines"].present and mapped.b_lines_at(LEVELS[0])["count"]
    return {"count": 0, "coverage": 0.0}, bool(sees_some)


def _some(graded: Classification, mapped: "Mapped") -> tuple[Summary, bool]:
    """The starter's grade is the map's coverage. Any other model's stands, and the map fits to it."""
    is_starter = graded.version == graded.task.starter_version
    is_bound = not is_starter and graded.card.scale == COVERAGE_SCALE
    allowed = [graded.verdict.label] if is_bound else range(1, GRADES)
    for level in LEVELS:
        counted = mapped.b_lines_at(level) | {"outlined_from": level}
        if (grade := coverage_grade(counted["coverage"])) in allowed:
            doubts = level not in AGREEING_LEVELS or mapped.verdicts["b_lines"].present is False
            return counted | ({"grade": grade} if is_starter else {}), doubts
    counted = mapped.b_lines_at(LEVELS[0]) | {"outlined_from": LEVELS[0]}
    return counted if counted["count"] else {}, True
