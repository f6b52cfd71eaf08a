"""A chest in (depth, ray) samples, with the exact place of each sign, and patches laid over it."""

from dataclasses import dataclass, field, replace

import numpy as np

from inference.arrays import Floats, Mask
from inference.runtime.signs import B_LINES, MASKS, PLEURAL_LINE, RIB_SHADOW
from inference.simulator.chest import Chest
from inference.simulator.dice import DEPTH, RAY, edge

LINE_HALF_WIDTH = 0.016  # of the pleural line's mask, as a share of the depth
SHADOW_FROM = 0.7  # The share of sound that a rib must stop to count as casting a shadow.
SEEN_FROM = 0.17  # The share of sound that must reach tissue for it to be outlined.


@dataclass(frozen=True)
class Patch:
    """What lies under the chest wall on the rays where the lung's air does not touch it."""

    airless: Floats  # (1, ray), 0 to 1
    echo: Floats  # before ribs shade it
    masks: dict[str, Mask] = field(default_factory=dict)
    through_ribs: float = 1  # Below 1, more sound gets past the ribs than reaches a pleural line.

    def sound(self, chest: Chest) -> Floats:
        return np.maximum(chest.window, 1e-4) ** self.through_ribs

    def cover(self, chest: Chest) -> Floats:
        return self.airless * edge((chest.below + 0.012) / 0.006)


@dataclass(frozen=True)
class Scene:
    echo: Floats
    chest: Chest
    visible: Mask  # (1, ray): where the pleural line is seen
    b_lines: Mask  # (1, ray)
    tissues: dict[str, Mask] = field(default_factory=dict)  # fluid, solid lung and organs

    def under(self, patch: Patch) -> "Scene":
        cover, sound, aerated = (
            patch.cover(self.chest),
            patch.sound(self.chest),
            patch.airless < 0.5,
        )
        seen = (cover > 0.5) & (sound > SEEN_FROM)
        tissues = {name: mask & aerated for name, mask in self.tissues.items()}
        for name, mask in patch.masks.items():
            tissues[name] = tissues.get(name, False) | (mask & seen)
        return replace(
            self,
            echo=self.echo + cover * (patch.echo * sound - self.echo),
            visible=self.visible & aerated,
            b_lines=self.b_lines & aerated,
            tissues=tissues,
        )

    def masks(self) -> Mask:
        """(masks, depth, ray), in the order of MASKS."""
        below, nothing = self.chest.below, np.zeros((DEPTH.size, RAY.size), bool)
        solid = np.any([nothing, *self.tissues.values()], axis=0)
        known = self.tissues | {
            PLEURAL_LINE: self.visible & (np.abs(below) < LINE_HALF_WIDTH) & ~solid,
            B_LINES: self.b_lines & (below > 0),
            RIB_SHADOW: (self.chest.ribs > SHADOW_FROM) & (below > 0) & ~solid,
        }
        return np.stack([known.get(name, nothing) for name in MASKS])
