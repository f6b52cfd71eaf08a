"""What looks like lettering and is not: grain, bright specks, and what scanners draw on a beam."""

import cv2
import numpy as np

from inference.arrays import Floats, Picture
from inference.simulator.dice import Dice

Colour = tuple[int, ...]


def noise(dice: Dice, shape: tuple[int, ...], across_px: float, down_px: float) -> Floats:
    """Smooth noise with a spread of about 1, in grains of that size."""
    cells = int(shape[0] / down_px) + 2, int(shape[1] / across_px) + 2
    values = dice.rng.standard_normal(cells, np.float32)
    return cv2.resize(values, shape[1::-1], interpolation=cv2.INTER_CUBIC)


def speckled(dice: Dice, grey: Picture, across_px: float, down_px: float, share: float) -> Picture:
    """A cheap probe's unsmoothed speckle, as that share of each echo."""
    if dice.chance(0.5):  # Scanners take an echo's strength before they enlarge it, or after.
        real, imaginary = (noise(dice, grey.shape, across_px, down_px) for _ in range(2))
        grain: Floats = np.hypot(real, imaginary) * 0.9
    else:
        cells = int(len(grey) / down_px) + 2, int(grey.shape[1] / across_px) + 2
        strengths = dice.rng.rayleigh(0.8, cells).astype(np.float32)
        grain = cv2.resize(strengths, grey.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return np.clip(grey * (1 - share + share * grain), 0, 255).astype(np.uint8)


def with_specks(dice: Dice, grey: Picture) -> Picture:
    """Bright flecks in patches or rows, as air in solid lung and broken fascia make them."""
    size = dice.log(1.5, 7)
    flecks = noise(dice, grey.shape, size * dice.log(0.8, 5), size) - dice(0.3, 1.6)
    slope = np.array([(1, 0, 0), (dice(-0.6, 0.6) * dice.chance(0.6), 1, 0)], np.float32)
    where = noise(dice, grey.shape, dice.log(25, 150), dice.log(6, 50)) - dice(-0.3, 0.9)
    bright = np.maximum(flecks, 0) * np.clip(where * 2, 0, 1) * dice.log(60, 400)
    bright = cv2.warpAffine(bright, slope, grey.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    return np.clip(grey + bright, 0, 255).astype(np.uint8)


def shadowed(dice: Dice, grey: Picture) -> Picture:
    """Dark but for a band or two, as between ribs or along a beam's foot, and as wide as a word."""
    along, across = dice.log(60, 600), dice.log(8, 40)
    sizes = (along, across) if dice.chance(0.6) else (across, along)
    bands = (noise(dice, grey.shape, *sizes) - dice(-0.2, 0.9)) * dice.log(1, 8)
    return (grey * np.clip(bands, dice(0, 0.5) * dice.chance(0.4), 1)).astype(np.uint8)


def sharpened(picture: Picture, amount: float, radius_px: float) -> Picture:
    blurred = cv2.GaussianBlur(picture, (0, 0), radius_px)
    return cv2.addWeighted(picture, 1 + amount, blurred, -amount, 0)


def draw_calipers(dice: Dice, picture: Picture, ends: Floats, ink: Colour) -> None:
    """Two crosses, joined by dots or dashes."""
    cross = cv2.MARKER_CROSS if dice.chance(0.6) else cv2.MARKER_TILTED_CROSS
    size, pen = dice.count(6, 20), dice.count(1, 2)
    for end in ends:
        cv2.drawMarker(picture, _pixel(end), ink, cross, size, pen)
    steps = max(round(float(np.linalg.norm(ends[1] - ends[0])) / dice.log(4, 16)), 2)
    dash = (ends[1] - ends[0]) / steps * dice(0.2, 0.6) * dice.chance(0.4)
    radius = dice.count(0, 2)
    for place in np.linspace(ends[0], ends[1], steps):
        if dash.any():
            cv2.line(picture, _pixel(place), _pixel(place + dash), ink, pen)
        else:
            cv2.circle(picture, _pixel(place), radius, ink, -1)


def draw_ecg(dice: Dice, picture: Picture, row: float, ink: Colour, sweep: int = 0) -> None:
    """A trace across the picture, with a gap at the column that it has swept to."""
    columns, beat_px, height = np.arange(picture.shape[1]), dice.log(30, 200), dice.log(8, 60)
    phase = (columns / beat_px + dice(0, 1)) % 1
    waves = (0.2, 0.04, 0.12), (0.4, dice(0.01, 0.03), 1), (0.45, 0.02, -dice(0, 0.6))
    trace = dice.rng.normal(0, dice(0, 0.02), len(columns))
    for middle, width, rise in (*waves, (0.68, 0.07, dice(0.1, 0.4))):
        trace += rise * np.exp(-(((phase - middle) / width) ** 2))
    points = np.stack([columns, row - height * trace], 1).astype(np.int32)
    line = cv2.LINE_AA if dice.chance(0.5) else cv2.LINE_8
    parts = [points[:sweep], points[sweep + 10 :]]
    cv2.polylines(
        picture, [each for each in parts if len(each)], False, ink, dice.count(1, 2), line
    )


def with_flow(dice: Dice, grey: Picture) -> Picture:
    """Colour Doppler's red and blue patches, with hard and often blocky edges."""
    size, block = dice.log(3, 22), dice.count(1, 4)
    coarse = len(grey) // block, grey.shape[1] // block
    speed = noise(dice, coarse, size * dice.log(0.5, 2) / block + 1, size / block + 1)
    speed *= noise(dice, coarse, 60 / block, 50 / block) > dice(-0.5, 0.8)
    speed = cv2.resize(speed, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
    strength = np.clip(dice(60, 200) + dice(20, 90) * np.abs(speed), 0, 255).astype(np.uint8)
    flow = np.dstack([strength * (speed > 0), strength // 4, strength * (speed < 0)])
    return np.where((np.abs(speed) > dice(0.3, 1.4))[..., None], flow, grey[..., None])


def draw_furniture(dice: Dice, picture: Picture, ends: Floats, ink: Colour) -> None:
    """One of a screen's plain marks: ticks, a frame, a filled box, an arrow, a dot or a line."""
    start, end, pen = _pixel(ends[0]), _pixel(ends[1]), dice.count(1, 3)
    match dice.count(0, 5):
        case 0:
            length, step, is_upright = dice.count(1, 10), dice.count(5, 40), dice.chance(0.75)
            ruler = np.zeros(picture.shape[:2] if is_upright else picture.shape[1::-1], np.uint8)
            for tick, row in enumerate(range(0, len(ruler), step)):
                ruler[row : row + pen, start[0] : start[0] + length * (1 + (tick % 5 == 0))] = 1
            ruler[:, start[0] : start[0] + 1] |= dice.chance(0.3)
            picture[(ruler if is_upright else ruler.T) > 0] = ink
        case 1:
            cv2.rectangle(picture, start, end, ink, pen)
        case 2:
            cv2.rectangle(picture, start, (end[0], start[1] + dice.count(6, 40)), ink, -1)
        case 3:
            cv2.arrowedLine(picture, start, end, ink, pen, cv2.LINE_AA)
        case 4:
            cv2.circle(picture, start, dice.count(2, 12), ink, -1, cv2.LINE_AA)
        case _:
            cv2.line(picture, start, end, ink, pen)


def _pixel(place: Floats) -> tuple[int, int]:
    return round(place[0]), round(place[1])
