"""The baselines: the two papers' recipe, frame by frame, on their own libraries' defaults."""

import cv2
import numpy as np
import torch
from pytorch_grad_cam import GradCAM, GradCAMPlusPlus
from pytorch_grad_cam.utils.model_targets import ClassifierOutputTarget
from rapidocr import RapidOCR

from inference.runtime.card import Architecture
from inference.runtime.networks import Network


class PapersRecipe:
    """Time does not depend on the weights' values, so these networks are left untrained."""

    def __init__(self):
        # Detection runs at the picture's own size; the default would enlarge it, and be slower.
        self._ocr = RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": 32})
        view = Network(Architecture(hidden=128, outputs=1)).eval()
        b_lines = Network(Architecture(members=2, outputs=4)).eval()
        self._cams = {
            128: GradCAMPlusPlus(view, [view.joined]),
            512: GradCAM(b_lines, [b_lines.joined]),
        }

    def anonymise(self, pixels):
        boxes = self._ocr(pixels, use_cls=False, use_rec=False).boxes
        holes = np.zeros(pixels.shape[:2], np.uint8)
        for box in () if boxes is None else boxes:
            cv2.fillPoly(holes, [box.astype(np.int32)], 255)
        return cv2.inpaint(pixels, holes, 3, cv2.INPAINT_TELEA)

    def analyse(self, pixels):
        clean = self.anonymise(pixels)
        for size, cam in self._cams.items():
            batch = torch.from_numpy(cv2.resize(clean, (size, size))).permute(2, 0, 1)[None] / 255
            cam(batch, [ClassifierOutputTarget(0)])


def batched_torch(bundle):
    """A function that scores and explains beams with a bundle's weights, eight at a time."""
    network, preprocessing = Network.from_bundle(bundle), bundle.card.preprocessing
    cam = (GradCAMPlusPlus if bundle.card.task == "view" else GradCAM)(network, [network.joined])

    def explain(beams):
        for start in range(0, len(beams), 8):
            batch = preprocessing.normalise(
                np.stack([preprocessing.shrink(b) for b in beams[start : start + 8]])
            )
            cam(torch.from_numpy(batch), [ClassifierOutputTarget(0)] * len(batch))

    return explain
