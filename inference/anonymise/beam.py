"""Fit the beam as a shape, so that a black effusion or a rib's shadow inside it is kept."""

from dataclasses import replace

import numpy as np

from inference.anonymise.echoes import Echoes
from inference.anonymise.fan import Fan
from inference.anonymise.marker import ruler_foot
from inference.anonymise.shapes import grown
from inference.anonymise.sides import Sides, likely_sides
from inference.arrays import Floats

RAYS = 40


def fit_beam(echoes: Echoes) -> Floats | None:
    """The outline in the source's pixels, or None where no single beam is certain."""
    fans = (_fan_between(sides, echoes) for sides in likely_sides(echoes))
    return next((fan.outline() / echoes.scale for fan in fans if fan), None)


def _fan_between(sides: Sides, echoes: Echoes) -> Fan | None:
    height, width = echoes.beam.shape
    y, x = (axis + 0.5 for axis in np.nonzero(echoes.beam))
    fan = Fan(sides.apex, sides.half_angle, 0, np.inf, (sides.left, 0, sides.right, height))
    within = fan.covers(x, y)
    if within.mean() < 0.9 or np.ptp(x) < 0.06 * width:
        return None
    x, y = x[within], y[within]
    ray, reach = fan.polar(x, y)
    rays = np.minimum(((ray + 1) / 2 * RAYS).astype(int), RAYS - 1)
    starts, ends = np.full(RAYS, np.inf), np.zeros(RAYS)
    np.minimum.at(starts, rays, reach)
    np.maximum.at(ends, rays, reach)
    fan = _with_near_end(fan, starts, reach, x, y)
    fan = _with_far_end(fan, echoes, ends, reach, x, y)

    stray = np.nonzero(echoes.others)
    outside = (~fan.covers(stray[1] + 0.5, stray[0] + 0.5)).sum()
    if outside > min(0.2 * len(x), 0.015 * width * height) or _is_two_fans(fan, starts):
        return None
    # The skin is lit from side to side, unless a crop has taken it away.
    skin = np.maximum(fan.near, (y.min() - fan.apex[1]) / np.cos(_ray_angles(fan)))
    if (starts < skin + 0.15 * (fan.far - fan.near)).mean() < 0.5 and not echoes.is_cropped:
        return None
    return fan


def _ray_angles(fan: Fan) -> Floats:
    return ((np.arange(RAYS) + 0.5) / RAYS * 2 - 1) * fan.half_angle


def _edge(limits: Floats, places: Floats) -> tuple[float, float]:
    """Where most of `limits` agree, and their share, if few `places` lie before it.

    A label or a marker that touches the beam must not move its edge.
    """
    ranked = np.sort(limits)
    allowed = ranked[ranked <= np.quantile(places, 0.015)]
    agreeing = np.searchsorted(ranked, allowed + 3.5) - np.arange(len(allowed))
    share = agreeing.max() / len(limits)
    best = int(agreeing.argmax())
    return float(ranked[best + agreeing[best] // 8] if share > 0.3 else ranked[0]), float(share)


def _columns(x: Floats, y: Floats) -> Floats:
    """The least `y` in each column."""
    least = np.full(int(x.max()) + 1, np.inf)
    np.minimum.at(least, x.astype(int), y)
    return least[np.isfinite(least)]


def _with_near_end(fan: Fan, starts: Floats, reach: Floats, x: Floats, y: Floats) -> Fan:
    near, top = _edge(starts, reach)[0] - 1, _edge(_columns(x, y), y)[0] - 1
    if near < 20:  # Smoothing rounds off a phased probe's tip.
        near, top = 0, fan.apex[1]
    left, _, right, bottom = fan.bounds
    return replace(fan, near=near, bounds=(left, max(top, 0), right, bottom))


def _with_far_end(
    fan: Fan, echoes: Echoes, ends: Floats, reach: Floats, x: Floats, y: Floats
) -> Fan:
    (arc, on_arc), (floor, on_floor) = _edge(-ends, -reach), _edge(_columns(x, -y), -y)
    left, top, right, bottom = fan.bounds
    levels = echoes.contrast[y.astype(int), x.astype(int)]
    if on_floor > max(on_arc, 0.3) and _ends_sharply(levels, -floor - y):
        return replace(fan, far=reach.max() + 1, bounds=(left, top, right, min(1 - floor, bottom)))
    fan = replace(fan, far=1 - arc)
    if on_arc > 0.3 and _ends_sharply(levels, -arc - reach):
        return fan
    return replace(fan, far=_faded_far_end(replace(fan, far=reach.max() + 1), echoes))


def _ends_sharply(levels: Floats, before_end: Floats) -> bool:
    last, earlier = (levels[np.abs(before_end - middle) < 3] for middle in (5, 20))
    return bool(last.size and earlier.size and last.mean() > min(5, 0.7 * earlier.mean()))


def _faded_far_end(fan: Fan, echoes: Echoes) -> float:
    """Echoes may fade out with no edge. The beam still runs to the foot of its ruler or crop."""
    y, x = (axis + 0.5 for axis in np.nonzero(echoes.ever_lit))
    lit = replace(fan, far=np.inf).covers(x, y)
    far = max(fan.far, fan.polar(x[lit], y[lit])[1].max(initial=0))
    floor = len(echoes.beam) if echoes.is_cropped else ruler_foot(echoes)
    if floor is None:
        return float(far)
    near_beam = grown(echoes.beam, 15)
    y, x = (axis + 0.5 for axis in np.nonzero(echoes.marks & ~near_beam))
    in_the_way = replace(fan, near=far, far=np.inf).covers(x, y)
    obstacle = fan.polar(x[in_the_way], y[in_the_way])[1].min(initial=np.inf) - 3
    return float(max(far, min(obstacle, floor - fan.apex[1])))


def _is_two_fans(fan: Fan, starts: Floats) -> bool:
    """Two fans that touch have a deep notch between their near fields."""
    depths = (np.minimum(starts, fan.far) - fan.near) / (fan.far - fan.near)
    shoulders = max(depths[: RAYS * 2 // 5].min(), depths[-RAYS * 2 // 5 :].min())
    return bool(depths[RAYS // 2 - 2 : RAYS // 2 + 2].max() > shoulders + 0.25)
