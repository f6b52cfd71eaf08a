"""Where the beam begins and ends, which a ruler's zero and a stated depth must agree with."""

from dataclasses import dataclass

import numpy as np
import shapely

from inference.anonymise.ruler.ticks import Row
from inference.anonymise.shapes import Box
from inference.arrays import Floats, Picture


@dataclass(frozen=True)
class Extent:
    box: Box
    skin: float  # the heights at which the middle ray begins
    foot: float  # and ends
    face: Box  # around the probe's face
    is_linear: bool

    @classmethod
    def of(cls, outline: Floats) -> "Extent":
        box, shape = Box.around(outline), shapely.make_valid(shapely.Polygon(outline))

        def within(left: float, top: float, right: float, bottom: float) -> Floats:
            part = shape.intersection(shapely.box(left, top, right, bottom))
            return box.corners if part.is_empty else shapely.get_coordinates(part)

        face = Box.around(within(box.left, box.top, box.right, box.top + 0.02 * box.height))
        middle = (face.left + face.right) / 2
        ray = within(middle - 0.5, box.top, middle + 0.5, box.bottom)[:, 1]
        return cls(box, ray.min(), ray.max(), face, face.width > 0.85 * box.width)

    @property
    def depth_px(self) -> float:
        return float(self.foot - self.skin)

    @property
    def most_cm(self) -> int:
        """The deepest that such a probe is usually set. A larger number may be millimetres."""
        return 13 if self.is_linear else 27

    def span_on(self, row: Row) -> tuple[float, float]:
        """The tick numbers at which the beam begins and ends."""
        corner = self.face.right if row.step[0] > 0 else self.face.left
        skin = (corner, self.box.top) if row.is_slanted else (row.start[0], self.skin)
        first = row.number_at(np.array(skin))
        return first, first + self.depth_px / row.pitch_px

    def could_have(self, row: Row) -> bool:
        """A ruler is not short beside its beam, and one that slants runs out from the face."""
        if row.last * row.pitch_px < 0.25 * self.depth_px:
            return False
        off_px = min(abs(row.aside(corner)) for corner in self.face.corners)
        return not row.is_slanted or (off_px < 0.1 * self.depth_px and not self.is_linear)

    def has_sharp_ends(self, grey: Picture) -> bool:
        """Whether echoes run right up to both ends and stop there, inside the picture."""
        middle, reach = (self.face.left + self.face.right) // 2, self.box.width // 16 + 1
        gap = round(0.01 * self.depth_px) + 2
        skin, foot = round(self.skin), round(self.foot)
        if skin < 2 * gap or foot + 2 * gap > len(grey):
            return False
        levels = np.median(grey[:, max(middle - reach, 0) : middle + reach], 1)
        ground = levels[foot + gap : foot + 2 * gap].max()
        inside = levels[skin : skin + gap].max(), levels[foot - gap : foot].max()
        # A fan whose foot is flat has been cut short of its depth.
        is_whole = self.is_linear or self._foot_is_round(grey, ground, gap)
        return bool(min(inside) > ground + 5 and levels[skin - gap] < ground + 3 and is_whole)

    def _foot_is_round(self, grey: Picture, ground: float, gap: int) -> bool:
        last_row = grey[round(self.foot) - gap // 2 - 1, self.box.slices[1]]
        return bool((last_row > ground + 3).mean() < 0.4)
