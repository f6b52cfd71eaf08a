"""Real clips as examples. They have only a yes or no, so the base model supplies the outlines."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from inference.arrays import Floats, Mask, Picture
from inference.labelled.clips import ClipData, LabelledClip
from inference.labelled.target import labelled_signs
from inference.progress import Progress, counted
from inference.runtime.runner import Classifier
from inference.runtime.signs import (
    B_LINES,
    CONSOLIDATION,
    EFFUSION,
    FINDINGS,
    MASKS,
    ORGAN,
    PLEURAL_LINE,
    PLEURAL_VIEW,
    RIB_SHADOW,
    SIGNS,
)
from inference.simulator import painting
from inference.simulator.dice import DEPTH, DEPTHS, RAY, RAYS, Dice
from inference.simulator.probe import Probe, ScanConverter
from inference.tasks.label import Label
from inference.tasks.lung_map import rays as grid
from inference.training.examples import spread
from inference.training.lung_map.examples import GRADE_ODDS, Records, discernible, record, signs_in

SAMPLED_PX = 256
MOST_PAINTED, PAINTINGS_OF_A_FRAME = 7000, 8
PAINT_ODDS: dict[tuple[str, ...], float] = {
    (): 0.62,
    (CONSOLIDATION,): 0.22,
    (EFFUSION,): 0.11,
    FINDINGS: 0.05,
}
LINE_FROM, LINE_SURE_FROM, FEWEST_RAYS = 0.15, 0.4, 10


@dataclass(frozen=True)
class RealFrame:
    picture: Picture  # grey, and square
    masks: Floats  # the base model's, from 0 to 1
    signs: dict[str, bool | None]
    rays: grid.Rays | None


def real_examples(
    data: ClipData, base: Classifier, per_clip: int, seed: int, progress: Progress
) -> Iterator[Records]:
    """Each chosen frame as it is. One that has neither finding also comes with signs painted on."""
    size, dice = base.card.preprocessing.size_px, Dice(seed, 2)
    paintings = min(MOST_PAINTED / (len(data.clips) * per_clip), PAINTINGS_OF_A_FRAME)
    for clip in counted(data.clips, "reading clips", len(data.clips), progress):
        patient = data.patients.index(clip.patient)
        for frame in _frames(clip, base, per_clip):
            yield _as_it_is(frame, size, patient)
            if all(frame.signs[name] is False for name in FINDINGS):
                yield from _painted(dice, frame, int(paintings + dice(0, 1)), size, patient)


def _frames(clip: LabelledClip, base: Classifier, count: int) -> list[RealFrame]:
    with clip.open() as beams:
        labels = clip.frame_labels(beams.shows_beam)
        chosen = set(spread(list(labels), count))
        pictures = {at: _square(f.pixels) for at, f in enumerate(beams.frames) if at in chosen}
    if not pictures:
        return []
    scores = base(list(pictures.values()))
    # A yes says that the sign shows at some time. It is given to the likelier half of the frames.
    is_likely = scores.log_odds >= np.median(scores.log_odds, axis=0)
    rays = grid.Rays(beams.geometry, SAMPLED_PX) if beams.geometry else None
    return [
        RealFrame(picture, masks / np.float32(255), _signs(labels[at], likely), rays)
        for (at, picture), masks, likely in zip(
            pictures.items(), scores.heatmaps, is_likely, strict=True
        )
    ]


def _square(beam: Picture) -> Picture:
    grey = cv2.cvtColor(beam, cv2.COLOR_RGB2GRAY) if beam.ndim == 3 else beam
    return cv2.resize(grey, (SAMPLED_PX, SAMPLED_PX), interpolation=cv2.INTER_AREA)


def _signs(label: Label, is_likely: Mask) -> dict[str, bool | None]:
    present = labelled_signs(label)
    each = zip(SIGNS, is_likely, strict=True)
    return {name: None if present[name] and not likely else present[name] for name, likely in each}


def _as_it_is(frame: RealFrame, size: int, patient: int) -> Records:
    """A no clears that sign's mask. With a yes, the base's outline is kept if it drew one."""
    masks, unknown = frame.masks.copy(), [PLEURAL_LINE, RIB_SHADOW]
    masks[MASKS.index(ORGAN)] = 0
    if frame.signs[PLEURAL_VIEW] is not False:
        unknown.append(ORGAN)
    for name in (B_LINES, *FINDINGS):
        mask = masks[MASKS.index(name)]
        mask[:] = (mask > 0.4) & bool(frame.signs[name])
        if frame.signs[name] is not False and not mask.any():
            unknown.append(name)
    return record(size, frame.picture, masks, frame.signs, patient, unknown)


def _painted(
    dice: Dice, frame: RealFrame, count: int, size: int, patient: int
) -> Iterator[Records]:
    if frame.rays is None:
        return
    places = frame.rays.shares(DEPTH * grid.DEPTHS - 0.5, (RAY + 1) / 2 * grid.RAYS - 0.5)

    def along_rays(picture: Floats) -> Floats:
        x, y = np.moveaxis(places * len(picture) - 0.5, -1, 0).astype(np.float32)
        return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    line = _pleural_line(along_rays(frame.masks[MASKS.index(PLEURAL_LINE)]))
    if line is None:
        return
    echo, is_clear = along_rays(frame.picture / np.float32(255)), frame.signs[B_LINES] is False
    for _ in range(count):
        probe = Probe.roll(
            dice, "convex" if dice.chance(0.85) else "linear", cropped=dice.chance(0.6)
        )
        scene, signs = painting.real_scene(dice, echo, *line), dice.weighted(PAINT_ODDS)
        if is_clear:
            scene = painting.with_b_lines(dice, scene, dice.weighted(GRADE_ODDS))
        at_base = probe.kind != "linear" and dice.chance(0.2)
        scene = painting.with_signs(dice, scene, probe, signs, at_base=at_base)
        draw = ScanConverter(probe, size, size)
        picture = draw(scene.echo / max(float(scene.echo.max()), 1)).clip(0, 1) * 255
        masks = discernible(picture, exact := draw.masks(scene.masks()))
        present = signs_in(exact, masks, at_base=at_base)
        unknown = [RIB_SHADOW] + [B_LINES] * (not is_clear)
        if not is_clear:
            present[B_LINES] = None
        if not at_base and frame.signs[PLEURAL_VIEW] is not False:
            present[PLEURAL_VIEW] = None
            unknown.append(ORGAN)
        yield record(size, picture.astype(np.uint8), masks, present, patient, unknown)


def _pleural_line(mask: Floats) -> tuple[Floats, Mask] | None:
    """Its depth on every ray, and the rays on which it shows. None if too little of it was found."""
    strength, depth = mask.max(0), mask.argmax(0) / (DEPTHS - 1)
    if (strength > LINE_SURE_FROM).sum() < FEWEST_RAYS:
        return None
    found = (strength > LINE_FROM) & (
        np.abs(depth - np.median(depth[strength > LINE_SURE_FROM])) < 0.1
    )
    if not found.any():
        return None
    bridged = np.interp(np.arange(RAYS), np.flatnonzero(found), depth[found]).astype(np.float32)
    return cv2.GaussianBlur(np.maximum(bridged, 0.03)[None], (0, 0), 3), found[None]
