"""A clip to share: the heatmap on the picture, and the probability timeline moving under it."""

from dataclasses import replace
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
from inference.tasks import TASKS
from inference.tasks.predicting import Predictions
from inference.tasks.task import Prediction

WIDTH_PX, CHART_PX, MARGIN_PX = 640, 150, 28
WHITE, GREY, AMBER, SHADE = (240, 240, 240), (130, 138, 150), (255, 190, 70), (44, 52, 68)


def write_overlay(predictions: Predictions, geometry: Geometry, folder: Path) -> None:
    """Shows the last task that gave an answer: B-lines where they were graded, or else the view."""
    task, prediction, title = None, None, "Not analysed"
    for name, summary in predictions.summaries.items():
        if TASKS[name].label_of(summary) is not None:
            task, prediction = TASKS[name], predictions.by_task[name]
            title = task.caption(summary)
    times_s, where, inside = predictions.times_s, geometry.box.slices, geometry.inside
    places = MARGIN_PX + times_s / (times_s[-1] or 1) * (WIDTH_PX - 2 * MARGIN_PX)
    chart = _chart(places, prediction, title)
    scale = min(WIDTH_PX / inside.shape[1], 1.5 * WIDTH_PX / inside.shape[0])
    height = len(resized(inside, scale))
    with (
        open_clip(folder / CLIP) as source,
        ClipWriter(folder / OVERLAY, WIDTH_PX, height + CHART_PX) as writer,
    ):
        for index, frame in enumerate(source.frames()):
            beam, canvas = frame.pixels[where], np.zeros((height, WIDTH_PX, 3), np.uint8)
            if task and prediction:
                strength = task.heat(prediction.frames.probabilities[index])
                beam = with_heatmap(beam, prediction.frames.heatmaps[index], strength, inside)
            beam = resized(beam, scale)
            left = (WIDTH_PX - beam.shape[1]) // 2
            canvas[:, left : left + beam.shape[1]] = beam
            marked, x = chart.copy(), int(places[index])
            cv2.line(marked, (x, MARGIN_PX), (x, CHART_PX - 10), WHITE, 1)
            writer.write(replace(frame, pixels=np.vstack([canvas, marked])))


def _chart(x: Floats, prediction: Prediction | None, title: str) -> Picture:
    chart = np.full((CHART_PX, WIDTH_PX, 3), 18, np.uint8)
    cv2.putText(chart, title, (MARGIN_PX, 19), cv2.FONT_HERSHEY_SIMPLEX, 0.5, WHITE, 1, cv2.LINE_AA)
    if prediction is None:
        return chart
    bottom = CHART_PX - 10
    first, last = prediction.verdict.span
    cv2.rectangle(chart, (int(x[first]), MARGIN_PX), (int(x[last]), bottom), SHADE, -1)
    curves = (
        (np.full(len(x), prediction.verdict.threshold), WHITE, 1),
        (1 - prediction.frames.probabilities[:, 0], GREY, 1),
        (1 - prediction.verdict.smoothed[:, 0], AMBER, 2),
    )
    for values, colour, thickness in curves:
        points = np.column_stack([x, bottom - values * (bottom - MARGIN_PX)]).astype(np.int32)
        cv2.polylines(chart, [points], False, colour, thickness, cv2.LINE_AA)
    for level, y in (("1", MARGIN_PX + 5), ("0", bottom + 3)):
        cv2.putText(chart, level, (10, y), cv2.FONT_HERSHEY_SIMPLEX, 0.4, GREY, 1, cv2.LINE_AA)
    return chart
