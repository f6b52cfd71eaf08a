"""Where an anonymised clip's beam is. It is stored with the clip, so that any model can read that later."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from inference.anonymise.shapes import Box, outline_mask
from inference.arrays import Floats, Mask, Picture, runs


@dataclass(frozen=True)
class Geometry:
    size: tuple[int, int]
    outline: Floats  # the whole picture, if no beam is certain
    box: Box  # round the outline
    is_beam: bool
    turns: int  # the quarter turns anticlockwise that bring the probe to the top
    turns_are_certain: bool
    shows_beam: Mask  # for each frame

    @cached_property
    def inside(self) -> Mask:
        """The beam, within its box."""
        return outline_mask(self.outline, *self.size)[self.box.slices]

    def beam_of(self, pixels: Picture) -> Picture:
        """The beam's box, black outside the beam."""
        return cv2.copyTo(pixels[self.box.slices], self.inside)

    def facts(self) -> dict[str, Any]:
        box = self.box
        return {
            "frames": len(self.shows_beam),
            "size": list(self.size),
            "beam": np.round(self.outline).astype(int).tolist(),
            "heatmap_box": [box.left, box.top, box.right, box.bottom],
            "is_beam": self.is_beam,
            "turns": self.turns,
            "turns_are_certain": self.turns_are_certain,
            "no_beam": [list(run) for run in runs(~self.shows_beam)],
        }

    @classmethod
    def from_facts(cls, facts: dict[str, Any]) -> Self:
        shows_beam = np.ones(facts["frames"], bool)
        for first, last in facts["no_beam"]:
            shows_beam[first : last + 1] = False
        return cls(
            size=tuple(facts["size"]),
            outline=np.array(facts["beam"], float),
            box=Box(*facts["heatmap_box"]),
            is_beam=facts["is_beam"],
            turns=facts["turns"],
            turns_are_certain=facts["turns_are_certain"],
            shows_beam=shows_beam,
        )
