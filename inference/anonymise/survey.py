"""The first pass over a clip: the few statistics that say where its beam and its text are."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from inference.anonymise.shapes import Box
from inference.arrays import Floats, Mask, Picture
from inference.media.readers import Frame
from inference.media.readers.replay import CACHE_BYTES

LONG_SIDE_PX = 1920
CELL_PX = 16
SAMPLES = 7  # Between this many evenly spaced frames and twice as many are kept.
STROKE_FLOOR = 16
THUMBNAIL_PX = 48
GLANCE_S = 0.3  # The whole beam is looked at this often, for text too faint to make a burst.
PEN, UPRIGHT = np.ones((1, 7), np.uint8), np.ones((3, 1), np.uint8)


@dataclass(frozen=True)
class Survey:
    size: tuple[int, int]  # the source's width and height
    times_s: Floats
    duration_s: float
    first: Picture
    # These five are `scale` times the source's size.
    scale: float
    steady: Picture  # the median brightness over time, in which a brief overlay leaves no ghost
    peak: Picture  # the most that each pixel ever is
    moving: Mask  # pixels that change again and again
    strokes: Picture  # (frames, rows, columns): how much of each cell looks like pen strokes
    samples: list[Picture]  # the brightness of a few evenly spaced frames, and of the last
    # (frames, 48, 48), stretched over the whole picture.
    thumbnails: Picture
    grain: Picture  # how much of each cell is rough, as echoes are, from 0 to 255
    glances: list[int]  # the first frame of each GLANCE_S
    # Those frames, unless they are too many. A clip is then seldom decoded only to be searched.
    glanced: dict[int, Picture]


def brightness(pixels: Picture) -> Picture:
    """The brightest channel, so that red or blue text stands out as white text does."""
    red, green, blue = cv2.split(pixels)
    return cv2.max(cv2.max(red, green), blue)


def resized(picture: Picture, scale: float) -> Picture:
    if scale == 1:
        return picture
    size = max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(picture, size, interpolation=method)


def stroke_map(grey: Picture) -> Picture:
    """Thin, upright lines, light or dark. Letters are made of them; echoes are smeared sideways."""
    filled, worn = (cv2.morphologyEx(grey, kind, PEN) for kind in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
    thin = cv2.erode(cv2.subtract(filled, worn), UPRIGHT)
    return cv2.subtract(thin, (STROKE_FLOOR, 0, 0, 0))  # type: ignore[call-overload]


def survey_clip(frames: Iterable[Frame]) -> Survey:
    """Most of a screen never changes, so each frame is worked on only where it differs."""
    times_s: list[float] = []
    strokes = bytearray()  # An array for each frame would cause heap fragmentation.
    thumbnails = bytearray()
    glances: dict[float, int] = {}
    glanced: dict[int, Picture] = {}
    samples: list[Picture] = []
    stride, steps = 1, 0
    for index, frame in enumerate(frames):
        if index == 0:
            first = previous = frame.pixels
            scale = min(LONG_SIDE_PX / max(first.shape), 1)
            grey = resized(brightness(first), scale)
            peak, changes = grey.copy(), np.zeros(grey.shape, np.float32)
            cells = _cells(stroke_map(grey))
        elif box := _difference(frame.pixels, previous, scale):
            where = box.slices
            now = (
                brightness(frame.pixels[where])
                if scale == 1
                else resized(brightness(frame.pixels), scale)[where]
            )
            changed = cv2.threshold(cv2.absdiff(now, grey[where]), 1, 1, cv2.THRESH_BINARY)[1]
            # Screen recordings repeat frames, which says nothing of what moves.
            if cv2.countNonZero(changed) > 0.002 * grey.size:
                cv2.accumulate(changed, changes[where])
                steps += 1
            grey[where] = now
            cv2.max(peak[where], now, peak[where])
            _update_cells(cells, grey, box)
        previous = frame.pixels
        times_s.append(frame.time_s)
        strokes += cells.tobytes()
        thumbnails += _thumbnail(grey).tobytes()
        if glances.setdefault((frame.time_s + 1e-4) // GLANCE_S, index) == index:
            fits = len(glances) * first.nbytes <= CACHE_BYTES
            glanced = glanced | {index: frame.pixels} if fits else {}
        if index % stride == 0:
            samples.append(grey.copy())
            if len(samples) > 2 * SAMPLES:
                samples, stride = samples[::2], stride * 2
    small = np.frombuffer(thumbnails, np.uint8).reshape(-1, THUMBNAIL_PX, THUMBNAIL_PX, 2)
    return Survey(
        size=(first.shape[1], first.shape[0]),
        times_s=np.array(times_s),
        duration_s=frame.time_s + frame.length_s if index else 0.0,
        first=first,
        scale=scale,
        steady=median(samples),
        peak=peak,
        moving=changes > max(0.2 * steps, 3),
        strokes=np.frombuffer(strokes, np.uint8).reshape(-1, *cells.shape),
        samples=samples if index % stride == 0 else [*samples, grey],
        thumbnails=small[..., 0],
        grain=small[..., 1],
        glances=list(glances.values()),
        glanced=glanced,
    )


def _thumbnail(grey: Picture) -> Picture:
    """A thumbnail and its grain, from a few pixels of each cell, which is cheap at any size."""
    picked = cv2.resize(grey, (4 * THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_NEAREST_EXACT)
    rough = cv2.threshold(cv2.absdiff(picked, cv2.blur(picked, (3, 3))), 1, 255, cv2.THRESH_BINARY)
    return np.dstack([resized(picked, 0.25), resized(rough[1], 0.25)])


def _difference(pixels: Picture, previous: Picture, scale: float) -> Box | None:
    """A box, at the survey's scale, around every pixel that differs at all."""
    left, top, width, height = cv2.boundingRect(
        cv2.absdiff(pixels, previous).reshape(len(pixels), -1)
    )
    corners = np.array([(left / 3, top), ((left + width) / 3, top + height)])
    return Box.around(corners * scale).grown(2, 2) if width else None


def _update_cells(cells: Picture, grey: Picture, changed: Box) -> None:
    # A pixel has a say in strokes up to 6 away, so the cells worked out need a margin.
    inner = Box.around(changed.grown(len(PEN[0]), len(PEN[0])).corners / CELL_PX).within(
        *cells.shape[::-1]
    )
    outer = inner.grown(1, 1).within(*cells.shape[::-1])
    found = _cells(
        stroke_map(np.ascontiguousarray(grey[Box.around(outer.corners * CELL_PX).slices]))
    )
    cells[inner.slices] = found[inner.moved(-outer.left, -outer.top).slices]


def _cells(strokes: Picture) -> Picture:
    rows, columns = -strokes.shape[0] % CELL_PX, -strokes.shape[1] % CELL_PX
    padded = cv2.copyMakeBorder(strokes, 0, rows, 0, columns, cv2.BORDER_CONSTANT)
    bands = padded.reshape(-1, CELL_PX, padded.shape[1]).sum(1, np.uint16)
    totals = bands.reshape(len(bands), -1, CELL_PX).sum(2, np.uint16)
    return np.minimum(totals // 32, 255).astype(np.uint8)


def median(pictures: list[Picture]) -> Picture:
    """A sorting network over whole pictures, many times faster than NumPy's median of bytes."""
    order = list(pictures)
    for sweep in range(len(order)):
        for at in range(sweep % 2, len(order) - 1, 2):
            one, other = order[at : at + 2]
            order[at : at + 2] = cv2.min(one, other), cv2.max(one, other)
    return order[(len(order) - 1) // 2]
