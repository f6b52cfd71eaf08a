"""The one shape that every beam has: a fan between two arcs, perhaps cut by straight edges.

A phased probe's fan starts at its apex, and a linear probe's has an apex very far away.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from inference.arrays import Floats, Mask

FLATTEST = 1e-4  # radians
MARGIN_PX = 0.4


@dataclass(frozen=True)
class Fan:
    apex: tuple[float, float]
    half_angle: float
    near: float
    far: float
    bounds: tuple[float, float, float, float]  # left, top, right, bottom

    def polar(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The ray (-1 to 1 inside the fan) and the distance from the apex."""
        across, down = x - self.apex[0], y - self.apex[1]
        return np.arctan2(across, down) / self.half_angle, np.hypot(across, down)

    def covers(self, x: Floats, y: Floats) -> Mask:
        ray, reach = self.polar(x, y)
        left, top, right, bottom = self.bounds
        in_fan = (np.abs(ray) <= 1) & (reach >= self.near) & (reach <= self.far)
        return in_fan & (x >= left) & (x <= right) & (y >= top) & (y <= bottom)

    def outline(self) -> Floats:
        angles = np.linspace(-self.half_angle, self.half_angle, 49)
        arc = np.column_stack([np.sin(angles), np.cos(angles)])
        ring = np.concatenate([arc * max(self.near, 0.01), arc[::-1] * self.far]) + self.apex
        shape = (
            shapely.Polygon(ring)
            .buffer(MARGIN_PX, join_style="mitre")
            .intersection(shapely.box(*self.bounds))
        )
        whole = max(shapely.get_parts(shape), key=lambda part: part.area)
        return shapely.get_coordinates(whole.simplify(0.2))[:-1]
