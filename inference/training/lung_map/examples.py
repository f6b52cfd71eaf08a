"""Frames with their masks, kept on disk, and the simulator's supply of them."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.arrays import Floats, Mask, Picture
from inference.runtime.preprocessing import DARKEST_PEAK
from inference.runtime.signs import (
    B_LINES,
    CONSOLIDATION,
    EFFUSION,
    MASKS,
    ORGAN,
    PLEURAL_VIEW,
    SIGNS,
)
from inference.simulator.clips import SimulatedClip
from inference.simulator.dice import Dice
from inference.tasks.scales import PARENCHYMAL, PLEURAL
from inference.training.simulated import FIRST_SEED, compressed

Records = NDArray[np.void]  # of `record_type`
UNKNOWN = -1
SMALLEST = 0.004  # of the picture; a frame with less of a sign is neither a yes nor a no
LARGE = 0.04
DARK = 0.055  # of the picture's white
SCENE_ODDS: dict[tuple[str, tuple[str, ...] | None], float] = {
    (PARENCHYMAL, None): 0.22,
    (PARENCHYMAL, ()): 0.23,
    (PARENCHYMAL, (CONSOLIDATION,)): 0.19,
    (PARENCHYMAL, (EFFUSION,)): 0.04,
    (PARENCHYMAL, (EFFUSION, CONSOLIDATION)): 0.03,
    (PLEURAL, None): 0.02,
    (PLEURAL, ()): 0.1,
    (PLEURAL, (CONSOLIDATION,)): 0.06,
    (PLEURAL, (EFFUSION,)): 0.05,
    (PLEURAL, (EFFUSION, CONSOLIDATION)): 0.06,
}
GRADE_ODDS = {0: 0.42, 1: 0.26, 2: 0.17, 3: 0.15}


def record_type(size_px: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("picture", np.uint8, (size_px, size_px)),
            ("masks", np.uint8, (size_px // 2, size_px // 2, len(MASKS))),
            ("outlined", bool, len(MASKS)),  # which of the masks are known
            ("signs", np.int8, len(SIGNS)),  # 1, 0 or UNKNOWN
            ("patient", np.int32),
        ]
    )


def record(
    size_px: int,
    picture: Picture,
    masks: Floats,
    signs: dict[str, bool | None],
    patient: int,
    unknown_masks: Iterable[str] = (),
) -> Records:
    """`masks` is (masks, height, width), from 0 to 1."""

    def shrunk(plane: Picture, size: int) -> Picture:
        return cv2.resize(plane, (size, size), interpolation=cv2.INTER_AREA)

    levels = [shrunk((mask * np.float32(255)).astype(np.uint8), size_px // 2) for mask in masks]
    answers = [UNKNOWN if (present := signs[name]) is None else present for name in SIGNS]
    outlined = ~np.isin(MASKS, list(unknown_masks))
    fields = shrunk(picture, size_px), np.dstack(levels), outlined, answers, patient
    return np.array(fields, record_type(size_px))


def discernible(picture: Picture, masks: Mask) -> Mask:
    """Without what is lost in the dark, lest the map learn to outline tissue in mere blackness."""
    soft: Floats = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), len(picture) / 50)
    soft = soft / max(float(np.percentile(picture, 99.5)), DARKEST_PEAK)
    # Fluid is black too, but lets sound through to whatever lies behind it.
    behind = np.maximum.accumulate(soft[::-1], axis=0)[::-1]
    behind = cv2.dilate(behind, np.ones((1, len(picture) // 6), np.uint8))
    shows = {ORGAN: soft > DARK, CONSOLIDATION: soft > DARK, EFFUSION: behind > soft + DARK}
    return np.stack([mask & shows.get(name, True) for name, mask in zip(MASKS, masks, strict=True)])


def signs_in(exact: Mask, seen: Mask, *, at_base: bool) -> dict[str, bool | None]:
    """What the masks say of the frame as a whole, with None where a reader could go either way."""
    area = dict(zip(MASKS, seen.mean((1, 2)).tolist(), strict=True))
    signs = {
        name: area[name] >= SMALLEST or (None if exact[MASKS.index(name)].any() else False)
        for name in (B_LINES, EFFUSION, CONSOLIDATION)
    }
    if 0 < area[EFFUSION] < 0.1 * area[CONSOLIDATION]:
        signs[EFFUSION] = None
    if area[CONSOLIDATION] and not signs[B_LINES]:  # The tails from its deep edge look the same.
        signs[B_LINES] = None
    airless = area[EFFUSION] + area[CONSOLIDATION] + area[ORGAN] * at_base
    return signs | {PLEURAL_VIEW: at_base if at_base == (airless > LARGE) else None}


def simulated(size_px: int, seed: int, index: int) -> Records:
    dice = Dice(seed, index, 1)
    kind, signs = dice.weighted(SCENE_ODDS)
    frame = SimulatedClip(
        FIRST_SEED * (seed + 1) + index,
        kind,
        aim=dice.weighted(GRADE_ODDS),
        signs=signs,
        height_px=dice.count(140, 200),
        cropped=dice.chance(0.6),
    ).frame(dice(0, 4))
    masks = discernible(frame.picture, frame.masks)
    present = signs_in(frame.masks, masks, at_base=kind == PLEURAL)
    return record(size_px, compressed(dice, frame.picture), masks, present, index)


def store(records: Iterable[Records], size_px: int, path: Path) -> Records:
    """Write the records, unless an interrupted run already did, and open them."""
    if not path.exists():
        with path.with_suffix(".part").open("wb") as file:
            file.writelines(each.tobytes() for each in records)
        path.with_suffix(".part").rename(path)
    return np.memmap(path, record_type(size_px), "r")
