"""Train the network of `anonymise/framing.py`: `python -m inference.training.framing`."""

import itertools
from collections.abc import Callable

import cv2
import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.fusion import fuse_conv_bn_eval
from tqdm import trange

from inference.anonymise.framing import CHANNELS, SIZE_PX, WEIGHTS, prepared
from inference.arrays import Floats, Picture
from inference.runtime.subjects import NO_CONTACT, NOT_LUNG
from inference.simulator.camera import filmed
from inference.simulator.clips import SimulatedClip
from inference.simulator.dice import Dice
from inference.simulator.probe import PROBES
from inference.simulator.screens import Lettering, Screen
from inference.tasks.scales import PARENCHYMAL, PLEURAL
from inference.training.simulated import FIRST_SEED

CHESTS, CROPS, PHOTOGRAPHS, STEPS = 4500, 3, 2000, 2400
BEAMS_A_TURN, PHOTOGRAPHS_A_TURN = 12, 4  # in a batch
SCREENS = ((400, 300), (440, 250), (260, 440), (340, 340))
KIND_ODDS = {PARENCHYMAL: 0.5, PLEURAL: 0.27, NOT_LUNG: 0.21, NO_CONTACT: 0.02}


def beam_pictures(index: int) -> list[Floats]:
    dice = Dice(FIRST_SEED, index)
    clip = _clip(index, dice, cropped=dice.chance(0.55))
    picture = clip.frame(dice(0, 4)).picture
    return [prepared(_varied(picture, dice)) for _ in range(CROPS)]


def photographs(index: int) -> list[Floats]:
    """Whole, and with the edges or corners that a fit would have cut."""
    dice = Dice(FIRST_SEED, index)
    clip = _clip(index, dice, cropped=dice.chance(0.35))
    picture, size = clip.frame(dice(0, 4)).picture, SCREENS[dice.count(0, len(SCREENS) - 1)]
    screen = Screen(FIRST_SEED + index, clip.beam, Lettering("Surname, Name"), size=size)
    shown = next(screen.frames([picture]))
    if dice.chance(0.3):  # A screen with nothing but its beam.
        shown *= screen.beam[..., None]
    whole = next(filmed([shown], FIRST_SEED + index)).max(2)
    top, bottom, left, right = (int(dice(0, 0.1) * min(whole.shape)) for _ in range(4))
    part = whole[top : -bottom - 1, left : -right - 1]
    if dice.chance(0.5):
        fan = _clip(index + 1, dice, cropped=True).beam.astype(np.uint8)
        part = part * cv2.resize(fan, part.shape[::-1])
    return [prepared(whole), prepared(part)]


def _clip(index: int, dice: Dice, *, cropped: bool) -> SimulatedClip:
    return SimulatedClip(
        FIRST_SEED + index,
        dice.weighted(KIND_ODDS),
        aim=dice.count(0, 3),
        probe=str(dice.rng.choice(PROBES)),
        height_px=dice.count(130, 200),
        cropped=cropped,
    )


def _varied(picture: Picture, dice: Dice) -> Picture:
    """As other gains, grey backdrops, tight crops and a far field too dark to find would leave it."""
    height, width = picture.shape
    gain = np.exp(np.linspace(-1, 1, height) * dice(-0.7, 0.6))[:, None]
    levels = np.maximum(picture * gain - max(dice(-20, 20), 0), max(dice(-40, 30), 0))
    levels += dice.rng.normal(0, max(dice(-2, 2), 0), picture.shape)
    top, bottom = int(height * max(dice(-0.1, 0.05), 0)), int(height * min(dice(0.55, 1.5), 1))
    left, right = (int(width * max(dice(-0.2, 0.2), 0)) for _ in range(2))
    part = np.clip(levels, 0, 255).astype(np.uint8)[top:bottom, left : width - right]
    return cv2.GaussianBlur(part, (0, 0), dice.log(0.1, 1.5))


def _stacked(make: Callable[[int], list[Floats]], first: int, count: int) -> torch.Tensor:
    pictures = [each for index in trange(first, first + count) for each in make(index)]
    return torch.from_numpy(np.stack(pictures))[:, None]


def _batch(pictures: torch.Tensor, count: int) -> torch.Tensor:
    """That many for each number of turns, in order."""
    drawn = pictures[torch.randint(len(pictures), (4, count))]
    drawn[:, ::2] = drawn[:, ::2].flip(-1)
    return torch.cat([part.rot90(-turns, (2, 3)) for turns, part in enumerate(drawn)])


def train() -> dict[str, torch.Tensor]:
    torch.manual_seed(0)
    beams, shots = _stacked(beam_pictures, 0, CHESTS), _stacked(photographs, CHESTS, PHOTOGRAPHS)
    layers = [
        (nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU())
        for before, after in itertools.pairwise(CHANNELS)
    ]
    head = nn.Linear(CHANNELS[-1] * (SIZE_PX >> len(layers)) ** 2, 5)
    network = nn.Sequential(*itertools.chain(*layers), nn.Flatten(), nn.Dropout(0.2), head)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.006, total_steps=STEPS)
    turns = torch.arange(4).repeat_interleave(BEAMS_A_TURN)
    is_shot = (torch.arange(4 * (BEAMS_A_TURN + PHOTOGRAPHS_A_TURN)) >= len(turns)).float()
    for _ in trange(STEPS):
        batch = torch.cat([_batch(beams, BEAMS_A_TURN), _batch(shots, PHOTOGRAPHS_A_TURN)])
        logits = network(batch.to(memory_format=torch.channels_last))
        loss = cross_entropy(logits[: len(turns), :4], turns)
        loss = loss + binary_cross_entropy_with_logits(logits[:, 4], is_shot)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    network.eval()
    fused = {str(at): fuse_conv_bn_eval(conv, norm) for at, (conv, norm, _) in enumerate(layers)}
    weights = nn.ModuleDict(fused | {"head": head}).state_dict()
    return {name: values.half().contiguous() for name, values in weights.items()}


if __name__ == "__main__":
    save_file(train(), WEIGHTS)
