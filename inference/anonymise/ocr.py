"""Find text in one picture, with RapidOCR. What it says is never kept."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnxruntime as ort
import rapidocr
from omegaconf import flag_override

from inference.anonymise.shapes import Box
from inference.anonymise.survey import brightness, resized, stroke_map
from inference.arrays import Mask, Picture

LONG_SIDE_PX = (480, 1440)  # Small pictures have small letters, and large ones cost time.
CALIPERS = r"[xX×+][xX×+·.\- ]*[xX×+]"
CLOSER_LOOKS = 6
TALLEST_PX = 120  # of a line that is taken for text without being read
LEAST_STROKES = 1.0  # Lines of text average 8 or more, and bright tissue under 0.5.
STRONG_STROKE, STROKES_IN_A_WORD = 40, 5


class Reading(NamedTuple):
    text: str
    confidence: float


class TextFinder:
    def __init__(self, threads: int, device: str = "cpu") -> None:
        # Only the onnxruntime-gpu package has this provider.
        self.on_gpu = device == "cuda" and "CUDAExecutionProvider" in ort.get_available_providers()
        if self.on_gpu:
            ort.preload_dlls()  # from torch's packages
        self._ocr: Any = rapidocr.RapidOCR(
            params={
                "Global.log_level": "critical",
                "Det.limit_side_len": 32,  # We choose the scale; it would enlarge every picture.
                "Det.box_thresh": 0.4,
                "Rec.rec_img_shape": [3, 48, 96],  # the least width; it pads short words to this
                "Rec.rec_batch_num": 1,
            }
        )
        with flag_override(config := self._ocr.cfg, "allow_objects", True):
            config.Det.session = _session("det", threads, self.on_gpu)
            config.Rec.session = _session(
                "rec", threads, on_gpu=False
            )  # It reads only a few words.
        blank = np.zeros((48, 96, 3), np.uint8)
        self._ocr(blank, use_det=True, use_cls=False, use_rec=False)  # It loads on first use.
        self._ocr(blank, use_det=False, use_cls=False, use_rec=True)

    def candidates(self, picture: Picture, area: Box) -> list[tuple[Box, float]]:
        """Everything in that part of the picture that may be text, with the detector's score."""
        area = area.within(picture.shape[1], picture.shape[0])
        if min(area.width, area.height) < 6:
            return []
        long_side = max(picture.shape)
        scale = float(np.clip(long_side, *LONG_SIDE_PX)) / long_side
        scale = min(
            max(scale, 1), LONG_SIDE_PX[1] / max(area.width, area.height, 1) * max(scale, 1)
        )
        part = _three_channels(resized(picture[area.slices], scale))
        rows, columns = -part.shape[0] % 32, -part.shape[1] % 32
        found = self._ocr.text_det(
            cv2.copyMakeBorder(part, 0, rows, 0, columns, cv2.BORDER_CONSTANT)
        )
        if found.boxes is None:
            return []
        boxes = (Box.around(quad / scale + (area.left, area.top)) for quad in found.boxes)
        size = picture.shape[1], picture.shape[0]
        return [(box.within(*size), score) for box, score in zip(boxes, found.scores, strict=True)]

    def read(self, line: Picture) -> Reading:
        read = self._ocr.recognize_txt([_three_channels(line)])
        return Reading(read.txts[0], float(read.scores[0]))

    def find(self, picture: Picture, area: Box, kept: Mask) -> list[Box]:
        """The text that has ink where `kept` is set. Pleural lines and speckle are left out."""
        found, candidates = [], self.candidates(picture, area)
        rows, spots = stroke_groups(picture, area)
        # The detector can miss a word of Arabic, or take a whole fan for one letter and see no more.
        if any(box.height > TALLEST_PX for box, _ in candidates):
            for spot in spots[:CLOSER_LOOKS]:
                candidates += self.candidates(picture, spot)
        for box, score in candidates:
            inside = kept[box.slices] > 0
            # A box is looser than its letters, and may just touch a beam that they stand above.
            if not inside[box.height // 4 : -box.height // 4 or None].any():
                continue
            ink = _ink(picture[box.slices])
            if (ink & inside).sum() > 0.1 * ink.sum() and self._is_text(picture[box.slices], score):
                found.append(box)
        rows = [box for box in rows if kept[box.slices].mean() > 90]
        return found + [row for row in rows if not any(box.holds(row) for box in found)]

    def _is_text(self, part: Picture, score: float) -> bool:
        upright = part if part.shape[1] * 1.5 > part.shape[0] else np.rot90(part)
        crisp = crispness(upright)
        if crisp < 12:
            return False
        read = self._ocr.recognize_txt([_three_channels(upright)])
        letters, sure = sum(map(str.isalnum, read.txts[0])), read.scores[0]
        if re.fullmatch(CALIPERS, read.txts[0]) and sure > 0.5:
            return False
        if _stroke_density(upright) < LEAST_STROKES:  # Large or faint text, or else just tissue.
            return letters >= 3 and sure > 0.85
        if letters >= 2 and sure > (0.6 if crisp > 25 else 0.9):
            return True
        # The recogniser cannot read every script, but pen strokes look alike in all of them.
        is_line = len(upright) < min(upright.shape[1] / 1.5, TALLEST_PX)
        # Small letters on bright tissue are not crisp, so there the detector's word is enough.
        return is_line and (score > 0.6 or crisp > 55)


def _session(part: str, threads: int, on_gpu: bool) -> ort.InferenceSession:
    """RapidOCR's own would leave its threads spinning, while the classifiers want the cores."""
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # By default cuDNN tries every algorithm on each new size of picture.
    gpu = [("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC"})] if on_gpu else []
    (model,) = Path(rapidocr.__file__).with_name("models").glob(f"*_{part}_*.onnx")
    return ort.InferenceSession(str(model), options, providers=[*gpu, "CPUExecutionProvider"])


def stroke_groups(picture: Picture, area: Box) -> tuple[list[Box], list[Box]]:
    """Groups of strong strokes: the rows that can only be writing, and the rest, largest first."""
    area = area.within(picture.shape[1], picture.shape[0])
    strong = (stroke_map(_grey(picture[area.slices])) > STRONG_STROKE).astype(np.uint8)
    joined = cv2.dilate(strong, np.ones((3, 2 * max(len(picture) // 80, 5) + 1), np.uint8))
    count, groups, boxes, _ = cv2.connectedComponentsWithStats(joined)
    labels = np.stack([groups, cv2.connectedComponents(strong)[1]])[:, strong > 0]
    strokes, ink = (
        np.bincount(each[0], minlength=count) for each in (np.unique(labels, axis=1), labels)
    )
    rows, others = list[Box](), list[Box]()
    for group in np.argsort(-ink)[: np.count_nonzero(ink)]:
        left, top, width, height, _ = boxes[group].tolist()
        box = Box(left, top, left + width, top + height).moved(area.left, area.top)
        # In clear print, a word's strokes run together.
        is_writing = strokes[group] >= STROKES_IN_A_WORD or (
            height > 7 and ink[group] > 0.2 * width * height
        )
        if is_writing and width > 2.5 * height:
            rows.append(box.grown(height, height // 4))
        elif ink[group] > 30 and height < TALLEST_PX:
            others.append(box.grown(3 * height, height))
    return rows, others


def crispness(part: Picture) -> float:
    """How far thin upright strokes stand out. Ultrasound is smeared sideways and has none."""
    grey = _grey(part)
    pen = np.ones((1, max(len(grey) // 8, 1) * 2 + 1), np.uint8)
    strokes = (cv2.morphologyEx(grey, kind, pen) for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT))
    return max(float(np.percentile(each, 93)) for each in strokes)


def _grey(part: Picture) -> Picture:
    return brightness(part) if part.ndim == 3 else np.ascontiguousarray(part)


def _stroke_density(part: Picture) -> float:
    return float(stroke_map(_grey(part)).mean())


def _ink(part: Picture) -> Mask:
    grey = _grey(part)
    away = np.abs(grey - np.median(grey))
    return away > 0.5 * np.percentile(away, 99)


def _three_channels(picture: Picture) -> Picture:
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR if picture.ndim == 2 else cv2.COLOR_RGB2BGR)
