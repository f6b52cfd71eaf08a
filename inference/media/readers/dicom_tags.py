"""The few tags that we read. Scanners get optional ones wrong, so a bad value counts as absent."""

import math
from typing import Any

from pydicom import Dataset

from inference.media.readers.source import ASSUMED_FPS, TaggedPatient

TISSUE, M_MODE, SPECTRAL = 1, 2, 3  # RegionSpatialFormat
CENTIMETRES = 3


def _value(tags: Dataset, keyword: str) -> Any:
    try:
        return tags.get(keyword)
    except Exception:  # Values are parsed when first read, and fail in many ways.
        return None


def numbers(tags: Dataset, keyword: str) -> list[float]:
    value = _value(tags, keyword)
    try:
        found = [float(each) for each in ([value] if isinstance(value, int | float) else value)]
    except (TypeError, ValueError):
        return []
    return found if all(map(math.isfinite, found)) else []


def number(tags: Dataset, keyword: str) -> float:
    return next(iter(numbers(tags, keyword)), 0)


def frame_lengths_s(tags: Dataset, count: int) -> tuple[list[float], bool]:
    """How long each frame is shown, and whether we had to assume it."""
    if count == 1:
        return [0], False
    gaps_ms = numbers(tags, "FrameTimeVector")[1:count]  # Each is the time since the last frame.
    if len(gaps_ms) == count - 1 and max(gaps_ms) >= 1 and min(gaps_ms) >= 0:
        return [max(gap, 1) / 1000 for gap in [*gaps_ms, gaps_ms[-1]]], False
    if number(tags, "FrameTime") >= 1:
        return [number(tags, "FrameTime") / 1000] * count, False
    for keyword in ("CineRate", "RecommendedDisplayFrameRate"):
        if 0 < number(tags, keyword) <= 1000:
            return [1 / number(tags, keyword)] * count, False
    return [1 / ASSUMED_FPS] * count, True


def _regions(tags: Dataset, *formats: int) -> list[Dataset]:
    regions = _value(tags, "SequenceOfUltrasoundRegions") or ()
    return [each for each in regions if number(each, "RegionSpatialFormat") in formats]


def _spacing_mm(tags: Dataset) -> tuple[float, float] | None:
    """Across and down. A region larger than the picture was left stale by a resize."""
    for region in _regions(tags, TISSUE):
        across, down = (10 * abs(number(region, f"PhysicalDelta{axis}")) for axis in "XY")
        fits = number(region, "RegionLocationMaxY1") <= tags.Rows
        in_cm = number(region, "PhysicalUnitsYDirection") == CENTIMETRES
        if fits and in_cm and 0.005 < min(across, down) <= max(across, down) < 2:
            return across, down
    return None


def pixel_aspect(tags: Dataset) -> float:
    """A pixel's width over its height."""
    ratio = numbers(tags, "PixelAspectRatio")[::-1]
    width, height = _spacing_mm(tags) or (ratio if len(ratio) == 2 and min(ratio) > 0 else (1, 1))
    return width / height


def mm_per_px(tags: Dataset) -> float | None:
    """After the picture is stretched to square pixels."""
    spacing = _spacing_mm(tags)
    return min(spacing) if spacing else None


def several_panels(tags: Dataset) -> bool:
    """A Doppler box is a region inside the picture's; a second panel lies beside or below it."""
    tissue = _regions(tags, TISSUE)
    apart = any(
        number(one, f"RegionLocationMin{axis}0") >= number(other, f"RegionLocationMax{axis}1") > 0
        for one in tissue
        for other in tissue
        for axis in "XY"
    )
    return apart or bool(_regions(tags, M_MODE, SPECTRAL))


def patient(tags: Dataset) -> TaggedPatient:
    keywords = ("PatientName", "PatientID", "PatientBirthDate")
    return TaggedPatient(*(str(_value(tags, keyword) or "") for keyword in keywords))
