"""One forward pass on ONNX Runtime gives what torch and pytorch-grad-cam give with a backward one."""

import cv2
import numpy as np
import pytest
import torch
from pytorch_grad_cam import GradCAM, GradCAMPlusPlus

from inference.media.heatmap import with_heatmap
from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.heads import calibrated
from inference.runtime.networks import Network
from inference.runtime.runner import Classifier
from inference.simulator.clips import SimulatedClip


def any_b_lines(logits):
    return logits[1:].logsumexp(0) - logits[0]


def own_view(logits):
    return logits[0] * logits[0].sign().detach()


@pytest.mark.parametrize(
    ("task", "method", "target"),
    [("view", GradCAMPlusPlus, own_view), ("b_lines", GradCAM, any_b_lines)],
)
def test_probabilities_and_heatmaps_equal_the_reference(task, method, target):
    bundle = Bundle.load(STARTERS / task)
    kinds = [("parenchymal", 1), ("parenchymal", 2), ("pleural", 0), ("pleural", 0)]
    beams = [
        SimulatedClip(seed, kind, aim=aim).frame(0).picture
        for seed, (kind, aim) in enumerate(kinds)
    ]
    ours = Classifier(bundle)(beams)

    preprocessing, network = bundle.card.preprocessing, Network.from_bundle(bundle)
    batch = torch.from_numpy(
        preprocessing.normalise(np.stack([preprocessing.shrink(b) for b in beams]))
    )
    with method(network, [network.joined]) as cam:
        reference = cam(batch, [target] * len(beams))
        logits = cam.outputs.detach()
    log_odds = (
        logits[:, 0] if task == "view" else torch.stack([any_b_lines(each) for each in logits])
    )
    expected = calibrated(log_odds.numpy(), bundle.card.calibration)
    assert 1 - ours.probabilities[:, 0] == pytest.approx(expected, abs=1e-4)
    assert ours.probabilities.sum(1) == pytest.approx(1, abs=1e-5)
    for small, theirs in zip(ours.heatmaps, reference, strict=True):
        large = cv2.resize(small, theirs.shape)
        assert np.ptp(theirs) > 0.9
        assert np.abs((large - large.min()) / np.ptp(large) - theirs).max() < 0.005


def test_the_b_line_map_is_fine_enough_and_lies_on_its_own_cell():
    beam = np.zeros((240, 400, 3), np.uint8)
    assert min(Classifier(Bundle.load(STARTERS / "b_lines"))([beam]).heatmaps.shape[1:]) >= 8
    heat = np.zeros((8, 8))
    heat[2, 5] = 1
    shown = with_heatmap(beam, heat, 1).sum(2)
    y, x = np.nonzero(shown == shown.max())
    assert (y.mean(), x.mean()) == pytest.approx((74.5, 274.5), abs=1)
