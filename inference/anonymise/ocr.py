"""The networks that find and read text: ours, and RapidOCR's two. What it says is never kept."""

from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnxruntime as ort
import rapidocr
from omegaconf import flag_override
from rapidocr.ch_ppocr_rec import TextRecInput

from inference.anonymise.lettering import NETWORK, LetteringNetwork
from inference.anonymise.shapes import Box
from inference.anonymise.survey import resized
from inference.arrays import Picture

LONG_SIDE_PX = (480, 1440)  # Small pictures have small letters, and large ones cost time.
WIDEST_GAP = 1.6  # between the middles of two letters, in heights of the line


class Reading(NamedTuple):
    text: str
    confidence: float


class TextFinder:
    def __init__(self, threads: int, device: str = "cpu") -> None:
        # Only the onnxruntime-gpu package has this provider.
        self.on_gpu = device == "cuda" and "CUDAExecutionProvider" in ort.get_available_providers()
        if self.on_gpu:
            ort.preload_dlls()  # from torch's packages
        self.lettering = LetteringNetwork(_session(NETWORK, threads, on_gpu=False))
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
            config.Det.session = _session(_rapidocr_model("det"), threads, self.on_gpu)
            # It reads only a few words.
            config.Rec.session = _session(_rapidocr_model("rec"), threads, on_gpu=False)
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
        """What one line of lettering says, and how sure that is."""
        read = self._ocr.recognize_txt([_three_channels(line)])
        return Reading(read.txts[0], float(read.scores[0]))

    def read_whole(self, line: Picture) -> Reading:
        """The same, but nothing if a stretch was passed over, as an unknown script silently is."""
        read = self._ocr.text_rec(TextRecInput(_three_channels(line), return_word_box=True))
        (places,) = read.word_results
        columns = [0, *(column for word in places.word_cols for column in word)]
        gaps = np.diff([*columns, places.line_txt_len]) / max(places.line_txt_len, 1)
        if gaps.max() * line.shape[1] > WIDEST_GAP * len(line):
            return Reading("", 0)
        return Reading(read.txts[0], float(read.scores[0]))


def _rapidocr_model(part: str) -> Path:
    (model,) = Path(rapidocr.__file__).with_name("models").glob(f"*_{part}_*.onnx")
    return model


def _session(model: Path, threads: int, on_gpu: bool) -> ort.InferenceSession:
    """RapidOCR's own would leave its threads spinning, while the classifiers want the cores."""
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.enable_cpu_mem_arena = False  # It would keep the largest picture's memory for good.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # By default cuDNN tries every algorithm on each new size of picture.
    gpu = [("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC"})] if on_gpu else []
    return ort.InferenceSession(str(model), options, providers=[*gpu, "CPUExecutionProvider"])


def _three_channels(picture: Picture) -> Picture:
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR if picture.ndim == 2 else cv2.COLOR_RGB2BGR)
