"""A clip to share: the heatmap on the picture, and the probability timeline moving under it."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from inference.anonymise.survey import resized
from inference.arrays import Floats, Mask, Picture
from inference.media.encode import ClipWriter
from inference.media.readers import open_clip
from inference.outputs import CLIP, OVERLAY
from inference.results import Analysis, Reading

WIDTH_PX, CHART_PX, MARGIN_PX = 640, 150, 28
OPACITY = 0.6
WHITE, GREY, AMBER, SHADE = (240, 240, 240), (130, 138, 150), (255, 190, 70), (44, 52, 68)


def with_heatmap(
    beam: Picture, heatmap: Floats, strength: float, inside: Mask | None = None
) -> Picture:
    """Each cell lies on its own part of the beam's box. Maps are relative, hence `strength`."""
    heat = cv2.resize(heatmap.astype(np.float32), beam.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    colours = cv2.applyColorMap((heat * 255).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    alpha = heat * np.float32(OPACITY * strength) * (True if inside is None else inside > 0)
    return cv2.blendLinear(np.ascontiguousarray(colours), beam, alpha, 1 - alpha)


def write_overlay(analysis: Analysis, folder: Path) -> None:
    """Shows the B-line model where it graded the clip, and otherwise the view model."""
    summary = analysis.summary()
    grade = (summary["b_lines"] or {}).get("grade")
    if grade is not None:
        reading, title = analysis.b_lines, f"P(any B-lines)   grade {grade}"
    else:
        label = (summary["view"] or {}).get("label")
        reading, title = analysis.view if label else None, f"P(pleural view)   {label}"
    chart = _chart(analysis, reading, title if reading else "Not analysed")
    where, places = analysis.plan.box.slices, _x(analysis)
    inside = analysis.plan.kept[where]
    scale = min(WIDTH_PX / inside.shape[1], 1.5 * WIDTH_PX / inside.shape[0])
    height = len(resized(inside, scale))
    with (
        open_clip(folder / CLIP) as source,
        ClipWriter(folder / OVERLAY, WIDTH_PX, height + CHART_PX) as writer,
    ):
        for index, frame in enumerate(source.frames()):
            beam, canvas = frame.pixels[where], np.zeros((height, WIDTH_PX, 3), np.uint8)
            if reading:
                positive = 1 - reading.frames.probabilities[index, 0]
                strength = positive if grade is not None else 1
                beam = with_heatmap(beam, reading.frames.heatmaps[index], strength, inside)
            beam = resized(beam, scale)
            left = (WIDTH_PX - beam.shape[1]) // 2
            canvas[:, left : left + beam.shape[1]] = beam
            marked, x = chart.copy(), int(places[index])
            cv2.line(marked, (x, MARGIN_PX), (x, CHART_PX - 10), WHITE, 1)
            writer.write(replace(frame, pixels=np.vstack([canvas, marked])))


def _x(analysis: Analysis) -> Floats:
    return MARGIN_PX + analysis.times_s / (analysis.times_s[-1] or 1) * (WIDTH_PX - 2 * MARGIN_PX)


def _chart(analysis: Analysis, reading: Reading | None, title: str) -> Picture:
    chart = np.full((CHART_PX, WIDTH_PX, 3), 18, np.uint8)
    cv2.putText(chart, title, (MARGIN_PX, 19), cv2.FONT_HERSHEY_SIMPLEX, 0.5, WHITE, 1, cv2.LINE_AA)
    if reading is None:
        return chart
    x, bottom = _x(analysis), CHART_PX - 10
    first, last = reading.verdict.span
    cv2.rectangle(chart, (int(x[first]), MARGIN_PX), (int(x[last]), bottom), SHADE, -1)
    curves = (
        (np.full(len(x), reading.verdict.threshold), WHITE, 1),
        (1 - reading.frames.probabilities[:, 0], GREY, 1),
        (1 - reading.verdict.smoothed[:, 0], AMBER, 2),
    )
    for values, colour, thickness in curves:
        points = np.column_stack([x, bottom - values * (bottom - MARGIN_PX)]).astype(np.int32)
        cv2.polylines(chart, [points], False, colour, thickness, cv2.LINE_AA)
    for level, y in (("1", MARGIN_PX + 5), ("0", bottom + 3)):
        cv2.putText(chart, level, (10, y), cv2.FONT_HERSHEY_SIMPLEX, 0.4, GREY, 1, cv2.LINE_AA)
    return chart
