"""A backbone's three parts in torch. Their layers keep the names that they have in the whole."""

from typing import Any

import torch
from torch import Tensor, nn

from inference.runtime.backbones import EARLY, INPUTS, MAPS, MIDDLE, TRUNK_STAGES
from inference.runtime.card import Architecture
from inference.runtime.networks import backbone


class _Early(nn.Module):
    def __init__(self, whole: Any) -> None:
        super().__init__()
        self.conv_stem, self.bn1, self.blocks = whole.conv_stem, whole.bn1, whole.blocks[:2]

    def forward(self, pictures: Tensor) -> tuple[Tensor]:
        return (self.blocks(self.bn1(self.conv_stem(pictures))),)


class _Middle(nn.Module):
    def __init__(self, whole: Any) -> None:
        super().__init__()
        self.blocks = whole.blocks[2:TRUNK_STAGES]

    def forward(self, quarter: Tensor) -> tuple[Tensor, Tensor]:
        third, fourth, fifth = self.blocks
        eighth = third(quarter)
        return eighth, fifth(fourth(eighth))


class _Late(nn.Module):
    def __init__(self, whole: Any) -> None:
        super().__init__()
        self.blocks = whole.blocks[TRUNK_STAGES:]
        self.conv_head, self.bn2 = whole.conv_head, whole.bn2

    def forward(self, quarter: Tensor, eighth: Tensor, sixteenth: Tensor) -> tuple[Tensor]:
        return (self.bn2(self.conv_head(self.blocks(sixteenth))),)


def part_of(part: str, shape: Architecture) -> nn.Module:
    """Untrained. It takes the part's INPUTS and gives its OUTPUTS."""
    whole: Any = backbone(shape)
    if part in (EARLY, MIDDLE):
        return (_Early if part == EARLY else _Middle)(whole).eval()
    if not shape.masks:
        return _Late(whole).eval()
    del whole.conv_stem, whole.bn1, whole.blocks
    whole.forward = lambda *maps: (whole.decode(*maps),)
    decoder: nn.Module = whole.eval()
    return decoder


def blank_inputs(part: str, frames: int, size_px: int) -> list[Tensor]:
    shapes = (MAPS[name] for name in INPUTS[part])
    return [torch.zeros(frames, depth, size_px // by, size_px // by) for depth, by in shapes]
