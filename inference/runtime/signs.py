"""What the lung map outlines and scores, and how a sign is decided for a whole clip."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from inference.arrays import Floats, Mask

if TYPE_CHECKING:
    from inference.runtime.card import Card

PLEURAL_LINE, B_LINES, RIB_SHADOW, EFFUSION, CONSOLIDATION, ORGAN = MASKS = (
    "pleural_line",
    "b_lines",
    "rib_shadow",
    "effusion",
    "consolidation",
    "organ",
)
PLEURAL_VIEW = "pleural_view"
SIGNS = (B_LINES, EFFUSION, CONSOLIDATION, PLEURAL_VIEW)  # what its head says of a whole frame
FINDINGS = (EFFUSION, CONSOLIDATION)  # the signs that only the map reports
MASK_PX = 64  # for the usual input of 128; a mask is half as wide as the input


@dataclass(frozen=True)
class SignVerdict:
    probability: float
    present: bool | None  # None is unsure
    span: tuple[int, int]  # the first and last frame of the stretch that decided
    key_frame: int
    smoothed: Floats  # (frames,)


def decide_sign(
    card: "Card",
    sign: str,
    probabilities: Floats,
    times_s: Floats,
    duration_s: float,
    counted: Mask,
) -> SignVerdict:
    """The stretch in which the sign is likeliest decides. `probabilities` is (frames, signs)."""
    # The names above are needed by every command, and these rules' libraries are slow to import.
    from inference.runtime.clip_rules import decide_among

    curve, rule = probabilities[:, card.labels.index(sign)], card.clip_rule
    verdict = decide_among(counted, rule, np.column_stack([1 - curve, curve]), times_s, duration_s)
    first, last = verdict.span
    key_frame = first + int((curve * counted)[first : last + 1].argmax())
    is_unsure = not verdict.label and verdict.probability >= (rule.unsure_from or 1)
    present = None if is_unsure else bool(verdict.label)
    return SignVerdict(
        verdict.probability, present, verdict.span, key_frame, verdict.smoothed[:, 1]
    )
