"""The lung map's network in torch: EfficientNet-B0's first five stages, and a decoder back up."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, pixel_shuffle

from inference.runtime.card import MAP_FEATURES

WIDTH = MAP_FEATURES // 2


def _layer(inputs: int, outputs: int, size: int | tuple[int, int] = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, padding="same", bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _beside(coarse: Tensor, fine: Tensor) -> Tensor:
    return torch.cat([interpolate(coarse, scale_factor=2.0), fine], 1)


class MapBackbone(nn.Module):
    """Its layers have a classifier's names, so that an equal trunk is run once for both."""

    def __init__(self, trunk: Any, masks: int) -> None:
        super().__init__()
        self.conv_stem, self.bn1, self.blocks = trunk.conv_stem, trunk.bn1, trunk.blocks
        self.narrow = _layer(112, WIDTH, 1)
        # Shadows and tails run the whole depth, and what casts them may be far above.
        self.context = nn.Sequential(_layer(WIDTH, WIDTH, (7, 1)), _layer(WIDTH, WIDTH))
        self.overall = nn.Conv2d(WIDTH, WIDTH, 1)
        self.mix = _layer(WIDTH, 48)
        self.eighth = _layer(48 + 40, 48)
        self.thin = _layer(48, 24, 1)
        self.quarter = nn.Sequential(_layer(24 + 24, 32), _layer(32, 32))
        self.outline = nn.Conv2d(32, 4 * masks, 1)

    def decode(self, quarter: Tensor, eighth: Tensor, sixteenth: Tensor) -> Tensor:
        """For each frame, one row: the masks' logits, and then the features that the head reads."""
        deep = self.narrow(sixteenth)
        deep = deep + self.context(deep)
        mean = deep.mean((2, 3), keepdim=True)
        up = self.eighth(_beside(self.mix(deep + self.overall(mean)), eighth))
        up = self.quarter(_beside(self.thin(up), quarter))
        masks = pixel_shuffle(self.outline(up), 2)
        return torch.cat([masks.flatten(1), mean.flatten(1), deep.flatten(2).amax(2)], 1)

    def forward(self, pictures: Tensor) -> Tensor:
        quarter = self.blocks[:2](self.bn1(self.conv_stem(pictures)))
        eighth = self.blocks[2](quarter)
        return self.decode(quarter, eighth, self.blocks[3:](eighth))
