"""Where a clip's beam is, which way up it is, and which frames show it."""

import itertools
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely

from inference.anonymise.beam import fit_beam
from inference.anonymise.echoes import Echoes, find_echoes
from inference.anonymise.framing import Framing, judge_framing
from inference.anonymise.shapes import grown, outline_mask
from inference.anonymise.stretches import SHORTEST, frames_with_beam, spills, stretches
from inference.anonymise.survey import THUMBNAIL_PX, Survey, survey_clip
from inference.arrays import Floats, Integers, Mask
from inference.media.readers import Source

LIKELY, CERTAIN = 0.96, 0.98  # that the picture is not upright, and which way it lies
PHOTOGRAPH, PHOTOGRAPH_AS_FAN = 0.6, 0.99  # A lit screen is seldom fitted as anything but oblong.


@dataclass(frozen=True)
class Layout:
    outline: Floats | None  # round the beam at every depth; None if no single beam is certain
    survey: Survey  # of the longest stretch that shows the beam at one depth
    echoes: Echoes | None  # in that stretch, if it is upright
    shows_beam: Mask  # for each frame of the clip
    turns: int = 0  # the quarter turns anticlockwise that bring the probe to the top
    depth_changes: bool = False  # if so, the clip has no single scale
    turns_are_certain: bool = True


def find_layout(survey: Survey, source: Source, drawn: Floats | None = None) -> Layout:
    """`drawn` is a person's outline, which stands in place of ours."""
    shown = frames_with_beam(survey)
    parts = [part for part in stretches(survey, shown) if len(part) >= min(SHORTEST, shown.sum())]
    main, *others = (_survey_of(part, survey, source) for part in sorted(parts, key=len)[::-1])
    echoes = find_echoes(main)
    if drawn is not None:
        framing = _framing(main, drawn)
    elif echoes and not source.several_panels:
        framing = _framing(main, _hull(echoes))
    else:
        return Layout(None, main, None, shown)

    turns = int(framing.turns.argmax()) if framing.turns[0] < 1 - LIKELY else 0
    if turns:
        echoes = find_echoes(_turned(main, turns))
    found = [echoes, *(find_echoes(_turned(each, turns)) for each in others)]
    fits = [fit for each in found if each and (fit := fit_beam(each)) is not None]
    depth_changes = any(_differ(fits[0], fit) for fit in fits[1:])
    outline = drawn
    if drawn is None:
        outline = _turned_back(_united(fits), turns, survey.size) if fits else None
        if outline is None or not _holds_just_the_beam(outline, main, survey, shown):
            return Layout(None, main, None, shown, depth_changes=depth_changes)
    is_certain = not turns or bool(framing.turns[turns] > CERTAIN)
    return Layout(outline, main, None if turns else echoes, shown, turns, depth_changes, is_certain)


def _holds_just_the_beam(outline: Floats, main: Survey, whole: Survey, shown: Mask) -> bool:
    """A camera lights the whole screen, so that all of it fits. If it shakes, echoes spill out."""
    cells = outline_mask(outline * THUMBNAIL_PX / whole.size, THUMBNAIL_PX, THUMBNAIL_PX) > 0
    if spills(whole, shown, cells):
        return False
    shape = shapely.Polygon(outline)
    limit = PHOTOGRAPH_AS_FAN if shape.area < 0.8 * shape.envelope.area else PHOTOGRAPH
    return _is_on_a_screen(main, outline) or _framing(main, outline).photograph < limit


def _is_on_a_screen(survey: Survey, outline: Floats) -> bool:
    """Whether it stands amid lettering on a dark backdrop that is flatter than a camera sees one."""
    inside = outline_mask(outline * survey.scale, *survey.steady.shape[::-1])
    around = survey.steady[~grown(inside, 9)]
    if around.size < 0.3 * inside.size or (ground := np.median(around)) > 40:
        return False
    return bool(
        (np.abs(around - ground) <= 1).mean() > 0.6 and (around > ground + 80).mean() > 0.003
    )


def _survey_of(part: Integers, whole: Survey, source: Source) -> Survey:
    if len(part) == len(whole.times_s):
        return whole
    chosen = np.isin(np.arange(part[-1] + 1), part)
    return survey_clip(itertools.compress(source.frames(), chosen))


def _hull(echoes: Echoes) -> Floats:
    edges, _ = cv2.findContours(
        echoes.beam.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    corners: Floats = cv2.convexHull(np.concatenate(edges)).reshape(-1, 2)
    return (corners + 0.5) / echoes.scale


def _framing(survey: Survey, outline: Floats) -> Framing:
    """Of what lies inside the outline, in the steady picture and in one frame."""
    pictures = [survey.steady, survey.samples[len(survey.samples) // 2]]
    inside = outline_mask(outline * survey.scale, *survey.steady.shape[::-1])
    left, top, width, height = cv2.boundingRect(inside)
    where = np.s_[top : top + max(height, 1), left : left + max(width, 1)]
    return judge_framing([cv2.copyTo(each[where], inside[where]) for each in pictures])


def _turned(survey: Survey, turns: int) -> Survey:
    """The maps that a beam is found in."""
    steady, peak, moving = (
        np.ascontiguousarray(np.rot90(each, turns))
        for each in (survey.steady, survey.peak, survey.moving)
    )
    return replace(survey, steady=steady, peak=peak, moving=moving)


def _turned_back(outline: Floats, turns: int, size: tuple[int, int]) -> Floats:
    (x, y), (width, height) = outline.T, size
    ways = (x, y), (width - y, x), (width - x, height - y), (y, height - x)
    return np.column_stack(ways[turns])


def _differ(one: Floats, other: Floats) -> bool:
    """By more than two fits of one beam do. Its far end is often unlit, and so is less sure."""
    first, second = shapely.Polygon(one), shapely.Polygon(other)
    either, odd = first | second, first ^ second
    left, top, right, bottom = either.bounds
    near = shapely.box(left, top, right, top + 0.4 * (bottom - top))
    return bool((odd & near).area > 0.03 * (either & near).area or odd.area > 0.15 * either.area)


def _united(outlines: list[Floats]) -> Floats:
    if len(outlines) == 1:
        return outlines[0]
    union = shapely.union_all([shapely.Polygon(each) for each in outlines])
    whole = union if isinstance(union, shapely.Polygon) else union.convex_hull
    return shapely.get_coordinates(whole.exterior.simplify(0.2))[:-1]
