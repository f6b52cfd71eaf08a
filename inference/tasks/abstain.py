"""When the models must not answer."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.anonymise.geometry import Geometry
from inference.arrays import Floats, Mask, Picture
from inference.runtime.subjects import NO_CONTACT, NOT_LUNG, SUBJECTS
from inference.tasks.colour import flow_share

SIZE_PX = 96
SHORTEST_S = 1.0
FLOW = 0.006  # of the beam
GATE = 0.6  # How sure the gate must be, over the whole clip, that this is no lung.


@dataclass(frozen=True)
class Exposure:
    """One frame's beam, in brief."""

    grey: Picture  # a thumbnail's pixels inside the beam
    coloured: float  # the share under Doppler's colours

    @classmethod
    def of(cls, beam: Picture, inside: Mask) -> "Exposure":
        size = SIZE_PX, SIZE_PX
        chosen = cv2.resize(inside, size, interpolation=cv2.INTER_NEAREST) > 0
        small = cv2.resize(beam, size, interpolation=cv2.INTER_LINEAR)
        grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)[chosen]
        return cls(grey, flow_share(beam, inside))


def reasons_to_abstain(
    exposures: list[Exposure], subjects: Floats | None, *, duration_s: float, geometry: Geometry
) -> list[str]:
    """Keys of ADVICE. The arguments are of the frames that show the beam; one alone is a still."""
    depth, width = (geometry.box.height, geometry.box.width)[:: -1 if geometry.turns % 2 else 1]
    greys = np.stack([each.grey for each in exposures])
    is_clip = len(exposures) > 1
    no_lung = subjects is not None and 1 - subjects[:, 0].mean() > GATE
    subject = SUBJECTS[1 + subjects[:, 1:].mean(0).argmax()] if subjects is not None else None
    is_bright = (greys > 240).mean() > 0.3
    checks = {
        "layout": not geometry.is_beam,
        "colour": np.median([each.coloured for each in exposures]) > FLOW,
        # In the air only the lens rings, so all that is lit is a shallow strip.
        NO_CONTACT: (no_lung and subject == NO_CONTACT and not is_bright) or depth < 0.4 * width,
        "too_dark": np.percentile(greys, 99) < 25,
        "too_bright": is_bright,
        "orientation": not geometry.turns_are_certain,
        NOT_LUNG: no_lung,
        "too_short": is_clip and duration_s < SHORTEST_S - 0.01,
        "frozen": is_clip and (np.ptp(greys, axis=0) > 6).mean() < 0.01,
    }
    return [reason for reason, applies in checks.items() if applies]
