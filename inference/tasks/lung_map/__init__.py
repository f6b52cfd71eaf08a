"""The lung map: outlines on every frame, a B-line count, and possible fluid or consolidation.

It may say that a finding is possible. It never says that there is none, and it says nothing of sliding.
"""

from typing import TYPE_CHECKING

from inference.runtime.signs import FINDINGS, MASKS, SIGNS
from inference.tasks.fast_recipe import MAP_PRESETS
from inference.tasks.scales import VIEWS
from inference.tasks.task import Output, Reader, Summary, Task

if TYPE_CHECKING:
    from inference.anonymise.geometry import Geometry
    from inference.runtime.card import Card
    from inference.runtime.runner import Classifier


def is_pointed_to(finding: Summary, abstained: str | None) -> bool:
    """Whether it is possible or unsure. After abstaining, null means no answer and not unsure."""
    return bool(finding["present"]) or (finding["present"] is None and not abstained)


def _of_finding(finding: str, key: str, kind: type) -> Output:
    return Output(f"findings.{finding}.{key}", kind, f"{finding}_{key}", f"model_{finding}_{key}")


class LungMap(Task):
    name = "lung_map"
    noun = "lung-map"
    labels = SIGNS
    scale = "lung-map-v1"
    outputs = (
        *(_of_finding(finding, "probability", float) for finding in FINDINGS),
        *(_of_finding(finding, "present", bool) for finding in FINDINGS),
        _of_finding("effusion", "depth_mm", float),
        Output("model", str, "lung_map_model", "lung_map_model"),
    )
    probability_key = "probability"

    presets = MAP_PRESETS
    sheet_field = "effusion"
    views = VIEWS

    @property
    def columns(self) -> list[str]:
        curves = [column for name in FINDINGS for column in (name, f"{name}_smoothed")]
        return [*curves, "b_line_count", "b_line_coverage"]

    def reader(
        self,
        model: "Classifier",
        geometry: "Geometry",
        mm_per_px: float | None,
        times_s: list[float],
    ) -> Reader:
        from inference.tasks.lung_map.reading import MapReader

        return MapReader(model, geometry, mm_per_px, times_s)

    def why_unfit(self, card: "Card") -> str:
        if (card.architecture.masks, card.labels, card.scale) == (MASKS, SIGNS, self.scale):
            return ""
        return f"A lung map must outline {', '.join(MASKS)}, and judge {', '.join(SIGNS)}."


LUNG_MAP = LungMap()
