"""What anonymising a clip comes to, besides the clip that it writes."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from inference.media.readers.source import TaggedPatient

if TYPE_CHECKING:  # The web process imports this module, and must not load the text networks.
    from inference.anonymise.plan import Plan


@dataclass(frozen=True)
class Anonymised:
    plan: "Plan"
    hold: str | None  # why a person must look before any export
    duration_s: float
    timing_assumed: bool
    patient: TaggedPatient | None  # never to be stored or printed

    def facts(self) -> dict[str, Any]:
        """As JSON, with nothing that could identify the patient."""
        plan = self.plan
        return plan.geometry.facts() | {
            "duration_s": round(self.duration_s, 3),
            "still": len(plan.geometry.shows_beam) == 1,
            "timing_assumed": self.timing_assumed,
            "covered": [asdict(cover) for cover in plan.covers],
            "marker_side": plan.marker.side if plan.marker else None,
            "depth_changes": plan.layout.depth_changes,
            "mm_per_px": plan.mm_per_px,
        }
