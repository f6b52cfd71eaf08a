import numpy as np
import pytest
import torch
from click.testing import CliRunner
from torch.optim.swa_utils import update_bn

from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.card import Architecture
from inference.runtime.networks import Network
from inference.runtime.runner import Classifier
from inference.simulator.clips import SimulatedClip
from lusweb.cli import main

HAS_GPU = torch.cuda.is_available()


@pytest.mark.parametrize("task", ["view", "b_lines", "lung_map"])
@pytest.mark.parametrize(
    ("device", "tolerance"),
    [
        ("cpu:0", 1e-3),
        pytest.param("cuda", 0.05, marks=pytest.mark.skipif(not HAS_GPU, reason="no GPU")),
    ],
)
def test_torch_answers_and_explains_as_onnx_runtime_does(task, device, tolerance):
    bundle = Bundle.load(STARTERS / task)
    ours = Classifier(bundle, device)
    count = ours.backbones.batch + 3  # The last batch is not full.
    beams = [
        SimulatedClip(seed, aim=seed % 4, height_px=160).frame(0).picture for seed in range(count)
    ]
    found, wanted = ours(beams), Classifier(bundle)(beams)
    assert np.ptp(wanted.log_odds) > 1
    assert np.abs(found.probabilities - wanted.probabilities).max() < tolerance
    gaps = np.abs(found.heatmaps.astype(float) - wanted.heatmaps) / wanted.heatmaps.max()
    assert gaps.mean((-2, -1)).max() < tolerance


@pytest.mark.parametrize("stride", [16, 32])
def test_an_ensemble_of_whole_backbones_runs_as_it_does_in_torch(stride):
    torch.manual_seed(0)
    network = Network(shape := Architecture(members=2, stride=stride, outputs=4))
    card = Bundle.load(STARTERS / "b_lines").card
    how = card.preprocessing.model_copy(update={"size_px": 64})
    pictures = torch.randn(4, 3, 64, 64)
    with torch.no_grad():
        update_bn([pictures], network)  # Untrained, its features would fade to nothing.
        bundle = network.to_bundle(
            card.model_copy(update={"architecture": shape, "preprocessing": how})
        )
        wanted = Network.from_bundle(bundle).features(pictures).numpy()
    found = Classifier(bundle).backbones(pictures.numpy(), {})
    assert wanted.std() > 0.1 and np.abs(found - wanted).max() < 0.01


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
@pytest.mark.parametrize(
    "command", ["worker", "serve", "analyse a.mp4 --out o", "train view --from simulator --out o"]
)
def test_asking_for_a_gpu_that_is_not_there_is_an_error_at_the_start(
    command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, [*command.split(), "--device=cuda"])
    assert result.exit_code == 1 and "no usable GPU" in result.output
    assert list(tmp_path.iterdir()) == []
