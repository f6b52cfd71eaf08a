"""Train the network that tells lettering from tissue. It learns from the simulator alone.

python -m inference.training.lettering inference/anonymise/lettering.onnx
"""

from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from inference.simulator.lettered import LetteredPatches

STRIDE, BATCH = 4, 16


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, gap: int = 1) -> nn.Module:
    padding = (size - 1) // 2 * gap
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, gap, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _local_mean(values: Tensor) -> Tensor:
    return functional.interpolate(functional.avg_pool2d(values, 8), scale_factor=8, mode="bilinear")


class LetteringNetwork(nn.Module):
    """Grey levels in, and for each 4 by 4 pixels the log odds that they are inside a word."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes = nn.Sequential(
            _layer(2, 16, 4, stride=2), _layer(16, 32, 4, stride=2), _layer(32, 32)
        )
        self.words = nn.Sequential(
            _layer(32, 48, 4, stride=2), _layer(48, 48), _layer(48, 32, gap=2)
        )
        self.decide = nn.Sequential(_layer(32, 16), nn.Conv2d(16, 1, 1))

    def forward(self, grey: Tensor) -> Tensor:
        detail = grey - _local_mean(grey)
        # Faint words on smooth tissue stand out in this as bright ones do.
        contrast = detail / (_local_mean(detail.abs()) + 4)
        views = torch.cat([grey / 64 - 1, contrast], 1)
        strokes = self.strokes(views.contiguous(memory_format=torch.channels_last))
        return self.decide(strokes + functional.interpolate(self.words(strokes), scale_factor=2))


def lettering_loss(odds: Tensor, truth: Tensor) -> Tensor:
    """One false word holds a clip, so each patch's worst cell away from any word counts extra."""
    is_word = (functional.avg_pool2d(truth, STRIDE) > 0.3).float()
    near_word = functional.max_pool2d(is_word, 7, stride=1, padding=3)
    worst = (functional.softplus(odds) * (1 - near_word)).amax((1, 2, 3))
    return functional.binary_cross_entropy_with_logits(odds, is_word) + 0.04 * worst.mean()


def train(network: nn.Module, patches: LetteredPatches, steps: int, rate: float) -> None:
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.08)
    progress, mean_loss = trange(steps, mininterval=20), 0.0
    for _ in progress:
        batch = [patches.patch() for _ in range(BATCH)]
        grey, truth = (
            torch.from_numpy(np.stack(each))[:, None].float() for each in zip(*batch, strict=True)
        )
        with torch.autocast("cpu", torch.bfloat16):
            odds = network(grey)
        loss = lettering_loss(odds.float(), truth)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        mean_loss += (loss.item() - mean_loss) / 100
        progress.set_postfix(loss=mean_loss, refresh=False)


def export(network: nn.Module, path: Path) -> None:
    sizes = {2: "rows", 3: "columns"}
    torch.onnx.export(
        nn.Sequential(network, nn.Sigmoid()).eval(),
        (torch.zeros(1, 1, 64, 64),),
        path,
        input_names=["grey"],
        output_names=["lettering"],
        dynamic_axes={"grey": sizes, "lettering": {2: "cells_down", 3: "cells_across"}},
        dynamo=False,
    )


@click.command()
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--steps", default=16_000)
@click.option("--seed", default=1)
def main(out: Path, steps: int, seed: int) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    network = LetteringNetwork()
    train(network, LetteredPatches(seed), steps, rate=6e-3)
    export(network, out)


if __name__ == "__main__":
    main()
