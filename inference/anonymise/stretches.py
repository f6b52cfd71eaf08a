"""Which frames of a clip show its beam, and where the beam's shape may have changed.

All is judged from the survey's thumbnails, against the picture that is usual while echoes move.
"""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np

from inference.anonymise.shapes import grown
from inference.anonymise.survey import THUMBNAIL_PX, Survey
from inference.arrays import Floats, Integers, Mask, Picture

GRAINY = 40  # of 255
EXAMPLES = 15
ALIKE = 0.5
STILL_S = 0.4  # Screen recordings repeat frames, but not for this long.
BRIEF_S = 1.0
SETTLED_S = 0.7  # A depth is kept for this long at least.
ZOOM_S = 0.16  # Apps glide from one depth to the next, for about this long either side.
SHORTEST, MOST_CHANGES = 3, 5  # frames in a stretch, and changes of depth in a clip
FEWEST_CELLS = 8


@dataclass(frozen=True)
class _Usual:
    levels: Floats  # the thumbnail
    ground: float
    live: Mask  # the cells where echoes move
    coarse: Mask  # the cells with so much grain that no codec would smooth it away


def frames_with_beam(survey: Survey) -> Mask:
    """All but those that are unlit, or under a menu. Where nothing moves, none can be told apart."""
    motion = _motion(survey)
    usual = _usual(survey, motion)
    if usual is None:
        return np.ones(len(motion), bool)
    likeness = np.array([_likeness(usual, levels) for levels in survey.thumbnails])
    frames = zip(survey.thumbnails, survey.grain, likeness, strict=True)
    shown = np.array([_shows_beam(usual, *frame) for frame in frames])
    # A picture unlike the usual one is still lung, unless it stands still or a menu is sliding in.
    sliding = round(STILL_S * len(shown) / survey.duration_s)
    menus = ~shown & (survey.thumbnails.mean((1, 2)) > usual.levels.mean())
    is_suspect = grown(menus[None], 2 * sliding + 1)[0] | _held_still(motion, survey)
    shown &= (likeness > ALIKE) | ~is_suspect
    return shown if shown.sum() >= SHORTEST else np.ones_like(shown)


def stretches(survey: Survey, shown: Mask) -> list[Integers]:
    """The shown frames, parted wherever much backdrop turns to echo at a stroke, or back."""
    frames, frames_a_second = np.flatnonzero(shown), len(shown) / (survey.duration_s or 1)
    if len(frames) <= 2 * SHORTEST:
        return [frames]
    window = max(min(round(SETTLED_S * frames_a_second), len(frames) // 6), SHORTEST)
    levels, grain = survey.thumbnails[frames], survey.grain[frames]
    flips = np.zeros(len(frames))
    for at in range(SHORTEST, len(frames) - SHORTEST):
        # The frame between is left out, since a gliding edge may be half way over a cell in it.
        sides = np.s_[max(at - window, 0) : at], np.s_[at + 1 : at + 1 + window]
        flips[at] = max(
            _newly_lit(levels[backdrop], grain[backdrop], levels[echo])
            for backdrop, echo in itertools.permutations(sides)
        )
    glide = max(round(ZOOM_S * frames_a_second), 1)
    nearby = np.convolve(flips / 2, np.ones(2 * glide + 1))[glide:-glide]  # Each is seen twice.
    enough = max(0.015 * (np.ptp(levels, 0) > 3).sum(), FEWEST_CELLS)
    cuts: list[int] = []
    while nearby.max() >= enough and len(cuts) < MOST_CHANGES:
        start = max(int(nearby.argmax()) - glide - 1, 0)
        steps = np.diff(levels[start : start + 2 * glide + 3].astype(np.int16), axis=0)
        cuts.append(at := start + 1 + int(np.abs(steps).sum((1, 2)).argmax()))
        nearby[max(at - 2 * glide - 2, 0) : at + 2 * glide + 2] = 0
    return np.split(frames, sorted(cuts))


def _newly_lit(levels: Picture, grain: Picture, later: Picture) -> int:
    """The cells of plain backdrop that are steadily lit later. A shadow within the beam is none."""
    contrast = np.abs(later.astype(np.int16) - levels[0])
    spread = np.ptp(levels, 0)
    is_plain = (grain.max(0) == 0) & (spread <= 1)
    cells = is_plain & (contrast.min(0) > np.maximum(0.4 * contrast.max(0), 4))
    if not cells.any() or (restless := cv2.findNonZero((spread > 2).astype(np.uint8))) is None:
        return int(cells.sum())
    beam = cv2.fillConvexPoly(np.zeros(cells.shape, np.uint8), cv2.convexHull(restless), (1,))
    return int((cells & (beam == 0)).sum())


def spills(survey: Survey, shown: Mask, kept: Mask) -> bool:
    """Whether moving echoes lie outside the kept cells, for longer than a banner takes to slide in."""
    outside, spilt = ~grown(kept, 3), 0
    if not outside.any():
        return False
    for index in (np.flatnonzero(shown[1:] & shown[:-1]) + 1).tolist():
        spilt += (_moving(survey, index) & outside).sum() > max(0.05 * kept.sum(), FEWEST_CELLS)
    return bool(spilt > max(SHORTEST, 0.1 * shown.sum()))


def _moving(survey: Survey, index: int) -> Mask:
    """The cells that have grain, and have changed since the frame before."""
    levels, grain = survey.thumbnails, survey.grain
    before = max(index - 1, 0)
    has_changed = (cv2.absdiff(levels[index], levels[before]) > 1) | (
        cv2.absdiff(grain[index], grain[before]) > GRAINY / 2
    )
    moving: Mask = has_changed & (np.minimum(grain[index], grain[before]) > GRAINY)
    return moving


def _motion(survey: Survey) -> Floats:
    """How much light moves in each frame, so that the noise of an unlit beam counts for little."""
    motion = np.zeros(len(survey.times_s))
    for index, levels in enumerate(survey.thumbnails):
        if (moving := _moving(survey, index)).sum() >= FEWEST_CELLS:
            motion[index] = (levels[moving] - levels.min()).sum()
    return motion


def _usual(survey: Survey, motion: Floats) -> _Usual | None:
    if np.count_nonzero(motion) < SHORTEST:
        return None
    # A menu that slides in moves more light than any lung does, but not for long.
    brief = min(round(BRIEF_S * len(motion) / survey.duration_s), int((motion > 0).sum()) // 2)
    motion = np.minimum(motion, np.sort(motion)[::-1][brief])
    shares = (np.arange(EXAMPLES) + 0.5) / EXAMPLES
    examples = np.searchsorted(motion.cumsum(), shares * motion.sum())
    levels, grain = (np.median(each[examples], 0) for each in (survey.thumbnails, survey.grain))
    ground = float(np.quantile(levels, 0.05))
    moves = np.mean([_moving(survey, index) for index in examples], 0) > 0.15
    live = moves & (grain > GRAINY)
    if live.sum() < FEWEST_CELLS:
        return None
    return _Usual(levels, ground, live, grain > 2 * GRAINY)


def _held_still(motion: Floats, survey: Survey) -> Mask:
    """Frames that stay on screen unchanged, in a clip whose other frames do not."""
    starts = np.union1d([0], np.flatnonzero(motion))
    is_long = np.diff(np.append(survey.times_s[starts], survey.duration_s)) > STILL_S
    still: Mask = np.repeat(is_long, np.diff(np.append(starts, len(motion))))
    return still & (is_long.mean() < 0.5)


def _likeness(usual: _Usual, levels: Picture) -> float:
    """The correlation with the usual picture, where its echoes move."""
    now, expected = (each[usual.live] - each[usual.live].mean() for each in (levels, usual.levels))
    return float(now @ expected / (np.sqrt((now @ now) * (expected @ expected)) + 1e-6))


def _shows_beam(usual: _Usual, levels: Picture, grain: Picture, likeness: float) -> bool:
    contrast, expected = (each[usual.live] - usual.ground for each in (levels, usual.levels))
    no_echo = (contrast < 0.3 * expected) | (grain[usual.live] < GRAINY / 2)
    painted_over = (grain[usual.live] == 0) & (contrast > 20) & usual.coarse[usual.live]
    if no_echo.mean() > 0.75 or painted_over.mean() > (0.15 if likeness > 0 else 0.05):
        return False
    if likeness > ALIKE:
        return True
    rim = np.ones((THUMBNAIL_PX, THUMBNAIL_PX), bool)
    rim[2:-2, 2:-2] = False
    changed = np.abs(levels - usual.levels)[rim & ~grown(usual.live, 3)] > 15
    is_another_screen = changed.sum() > 0.6 * rim.sum()
    return not is_another_screen
