"""A clip to share: the heatmap and outlines on the picture, and the timeline moving under it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np

from inference.anonymise.geometry import Geometry
from inference.anonymise.survey import resized
from inference.arrays import Floats, Picture
from inference.media.encode import ClipWriter
from inference.media.heatmap import with_heatmap
from inference.media.readers import open_clip
from inference.outputs import CLIP, OVERLAY
from inference.tasks.classifying import Classification
from inference.tasks.lung_map import LUNG_MAP, is_pointed_to
from inference.tasks.lung_map.mapped import Mapped, Outlines
from inference.tasks.predicting import Predictions
from inference.tasks.scales import FINDING_WORDS
from inference.tasks.task import Summary

WIDTH_PX, CHART_PX, FINDING_PX, MARGIN_PX = 640, 150, 90, 28
WHITE, GREY, AMBER, SHADE = (240, 240, 240), (130, 138, 150), (255, 190, 70), (44, 52, 68)
OUTLINED = {
    "pleural_line": (110, 230, 150),
    "b_lines": WHITE,  # They lie on an amber heatmap.
    "effusion": (90, 190, 255),
    "consolidation": (255, 130, 200),
}
Colour = tuple[int, int, int]


def write_overlay(predictions: Predictions, geometry: Geometry, folder: Path) -> None:
    times_s, box, inside = predictions.times_s, geometry.box, geometry.inside
    places = MARGIN_PX + times_s / (times_s[-1] or 1) * (WIDTH_PX - 2 * MARGIN_PX)
    shown, mapped = _last_answer(predictions), predictions.by_task.get(LUNG_MAP.name)
    title = shown.task.caption(predictions.summaries[shown.task.name]) if shown else "Not analysed"
    chart = _chart(places, shown, title)
    outlines: Iterator[Outlines] = repeat({})
    if isinstance(mapped, Mapped):
        outlines = mapped.outlines(predictions.summaries)
        findings = predictions.summaries[LUNG_MAP.name]["findings"]
        said = {k: v for k, v in findings.items() if is_pointed_to(v, predictions.abstained)}
        chart = np.vstack([chart, *_finding_charts(places, mapped, said)])
    scale = min(WIDTH_PX / inside.shape[1], 1.5 * WIDTH_PX / inside.shape[0])
    height = len(resized(inside, scale))
    with (
        open_clip(folder / CLIP) as source,
        ClipWriter(folder / OVERLAY, WIDTH_PX, height + len(chart)) as writer,
    ):
        for index, frame in enumerate(source.frames()):
            beam, canvas = frame.pixels[box.slices], np.zeros((height, WIDTH_PX, 3), np.uint8)
            if shown:
                strength = shown.task.heat(shown.frames.probabilities[index])
                beam = with_heatmap(beam, shown.frames.heatmaps[index], strength, inside)
            beam = resized(beam, scale)
            left = (WIDTH_PX - beam.shape[1]) // 2
            canvas[:, left : left + beam.shape[1]] = beam
            for name, lines in next(outlines).items():
                for line in lines if name in OUTLINED else ():
                    points = (np.array(line) - (box.left, box.top)) * scale + (left, 0)
                    _stroke(canvas, points + 1, (0, 0, 0), 1)
                    _stroke(canvas, points, OUTLINED[name], 1)
            marked, x = chart.copy(), int(places[index])
            cv2.line(marked, (x, MARGIN_PX), (x, len(chart) - 10), WHITE, 1)
            writer.write(replace(frame, pixels=np.vstack([canvas, marked])))


def _last_answer(predictions: Predictions) -> Classification | None:
    """B-lines where they were graded, or else the view."""
    for name, summary in reversed(predictions.summaries.items()):
        each = predictions.by_task[name]
        if isinstance(each, Classification) and each.task.label_of(summary) is not None:
            return each
    return None


def _chart(x: Floats, prediction: Classification | None, title: str) -> Picture:
    chart = _titled(CHART_PX, title, WHITE)
    if prediction:
        verdict = prediction.verdict
        _axes(chart, x, verdict.span, verdict.threshold)
        _plot(chart, x, 1 - prediction.frames.probabilities[:, 0], GREY, 1)
        _plot(chart, x, 1 - verdict.smoothed[:, 0], AMBER, 2)
    return chart


def _finding_charts(x: Floats, mapped: Mapped, findings: Summary) -> Iterator[Picture]:
    for name, finding in findings.items():
        title = f"{'Possible' if finding['present'] else 'Unsure of'} {FINDING_WORDS[name]}"
        if depth_mm := finding.get("depth_mm"):
            title += f", about {depth_mm:.0f} mm deep"
        chart = _titled(FINDING_PX, title, OUTLINED[name])
        _axes(chart, x, finding["span"], finding["threshold"])
        _plot(chart, x, mapped.verdicts[name].smoothed, OUTLINED[name], 2)
        yield chart


def _titled(height_px: int, title: str, colour: Colour) -> Picture:
    chart = np.full((height_px, WIDTH_PX, 3), 18, np.uint8)
    _write(chart, title, (MARGIN_PX, 19), colour, 0.5)
    return chart


def _axes(chart: Picture, x: Floats, span: tuple[int, int], threshold: float) -> None:
    bottom = len(chart) - 10
    cv2.rectangle(chart, (int(x[span[0]]), MARGIN_PX), (int(x[span[1]]), bottom), SHADE, -1)
    _plot(chart, x, np.full(len(x), threshold), WHITE, 1)
    for level, y in (("1", MARGIN_PX + 5), ("0", bottom + 3)):
        _write(chart, level, (10, y), GREY, 0.4)


def _plot(chart: Picture, x: Floats, values: Floats, colour: Colour, thickness: int) -> None:
    bottom = len(chart) - 10
    _stroke(chart, np.column_stack([x, bottom - values * (bottom - MARGIN_PX)]), colour, thickness)


def _stroke(picture: Picture, points: Floats, colour: Colour, thickness: int) -> None:
    sixteenths = np.round(points * 16).astype(np.int32)
    cv2.polylines(picture, [sixteenths], False, colour, thickness, cv2.LINE_AA, shift=4)


def _write(picture: Picture, text: str, at: tuple[int, int], colour: Colour, size: float) -> None:
    cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
