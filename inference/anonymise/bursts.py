"""Where and when pen strokes appear that are not always there: the frames most worth a look."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from inference.anonymise.shapes import Box
from inference.anonymise.survey import CELL_PX, Survey
from inference.arrays import Mask

WORD = (3, 2)  # cells across and down
RISE = 36  # in a word's cells, above their usual strokes


@dataclass
class Burst:
    cells: Box
    last: int
    # The frames to read, each with its strength: the peak, and the peak of each later change.
    looks: list[tuple[int, float]]
    look: Mask


def find_bursts(survey: Survey, kept: Mask) -> dict[int, Box]:
    """The frames to look at, each with a box around its bursts."""
    corners = defaultdict(list)
    for burst in _bursts(survey, kept):
        for index, _ in burst.looks:
            corners[index].append(burst.cells.corners * CELL_PX / survey.scale)
    return {index: Box.around(np.concatenate(each)) for index, each in corners.items()}


def _bursts(survey: Survey, kept: Mask) -> list[Burst]:
    """Every frame is judged here, so text shown for a single frame is not missed."""
    bursts: list[Burst] = []
    running: list[Burst] = []
    for index, rise in enumerate(_rises(survey, kept)):
        running = [burst for burst in running if burst.last >= index - 2]
        active = (cv2.boxFilter(rise, -1, WORD, normalize=False) > RISE).astype(np.uint8)
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(active)
        for label in range(1, count):
            left, top, width, height, _ = boxes[label].tolist()
            cells, own = Box(left, top, left + width, top + height), labels == label
            strength = float(rise[own].sum())
            burst = next((each for each in running if each.cells.overlaps(cells)), None)
            if burst is None:
                running.append(Burst(cells, index, [(index, strength)], own))
                bursts.append(running[-1])
                continue
            burst.cells = Box.around(np.concatenate([burst.cells.corners, cells.corners]))
            burst.last = index
            if (own & burst.look).sum() < 0.5 * own.sum():
                burst.looks.append((index, strength))
                burst.look = own
            elif strength > burst.looks[-1][1]:
                burst.looks[-1] = index, strength
    return bursts


def _rises(survey: Survey, kept: Mask) -> Iterator[Mask]:
    frames, rows, columns = survey.strokes.shape
    size = round(columns * CELL_PX / survey.scale), round(rows * CELL_PX / survey.scale)
    below, beside = max(size[1] - kept.shape[0], 0), max(size[0] - kept.shape[1], 0)
    padded = cv2.copyMakeBorder(kept, 0, below, 0, beside, cv2.BORDER_CONSTANT)
    watched = cv2.resize(padded, (columns, rows), interpolation=cv2.INTER_AREA) > 24
    # What is there in more than four frames of five is in the steady picture, and read there.
    usual = np.quantile(survey.strokes[:: frames // 200 + 1], 0.2, axis=0, method="lower")
    for strokes in survey.strokes:
        yield np.maximum(strokes - 1.5 * usual, 0) * watched
