"""From a picture of the beam to a network's input. Training and serving both call this."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from inference.arrays import Floats, Picture

DARKEST_PEAK = 32  # Levelling a darker picture any further would only enlarge its noise.


class Preprocessing(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    size_px: int = Field(default=128, ge=64, le=512, multiple_of=32)
    colour: bool = False
    resize: Literal["area", "bilinear"] = "area"
    # Scale each frame so that its brightest half percent is white, which cancels the gain knob.
    level: bool = True
    mean: float = 0.35
    deviation: float = Field(default=0.28, gt=0)

    def shrink(self, beam: Picture) -> Picture:
        """Stretch the beam's bounding box to (size, size, channels), so that none of it is cut."""
        import cv2  # The web process reads cards, and has no use for OpenCV.

        if beam.ndim == 3 and not self.colour:
            beam = cv2.cvtColor(beam, cv2.COLOR_RGB2GRAY)
        elif beam.ndim == 2 and self.colour:
            beam = cv2.cvtColor(beam, cv2.COLOR_GRAY2RGB)
        method = cv2.INTER_AREA if self.resize == "area" else cv2.INTER_LINEAR
        small = cv2.resize(beam, (self.size_px, self.size_px), interpolation=method)
        return small.reshape(self.size_px, self.size_px, -1)

    def normalise(self, batch: Picture) -> Floats:
        """(frames, size, size, channels) of uint8 to (frames, 3, size, size) of float32."""
        white = np.full(len(batch), 255, np.float32)
        if self.level:
            white[:] = [max(_peak(frame), DARKEST_PEAK) for frame in batch]
        scaled = np.minimum(batch.transpose(0, 3, 1, 2) / white[:, None, None, None], 1.2)
        scaled = (scaled - self.mean) / self.deviation
        return np.repeat(scaled, 3 // scaled.shape[1], axis=1)


def _peak(frame: Picture) -> int:
    return int(np.searchsorted(np.bincount(frame.ravel()).cumsum(), 0.995 * frame.size))
