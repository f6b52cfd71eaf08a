"""The networks in torch, for training and for GPU workers. Serving on the CPU does not import this."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d

from inference.errors import BadBundle
from inference.runtime.bundle import Bundle
from inference.runtime.card import FEATURES, MAP_FEATURES, Architecture, Card
from inference.runtime.map_network import MapBackbone
from inference.runtime.subjects import SUBJECTS

IMAGENET = "efficientnet_b0.ra_in1k"


class Dilated(nn.Conv2d):
    """Dilation by 2 is a plain convolution of four interleaved grids, which a CPU trains faster."""

    def __init__(self, depthwise: nn.Conv2d) -> None:
        """It takes over that layer's weights."""
        channels, size = depthwise.groups, depthwise.kernel_size[0]
        super().__init__(
            channels,
            channels,
            size,
            padding=size - 1,
            dilation=2,
            groups=channels,
            bias=False,
            device="meta",
        )
        self.weight = depthwise.weight

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or input.is_cuda:
            return super().forward(input)
        frames, channels, rows, columns = input.shape
        cells = input.permute(0, 2, 3, 1).reshape(frames, rows // 2, 2, columns // 2, 2, channels)
        done = [
            torch.stack([self._plain(grid) for grid in half.unbind(3)], 3)
            for half in cells.unbind(2)
        ]
        return torch.stack(done, 2).reshape(frames, rows, columns, channels).permute(0, 3, 1, 2)

    def _plain(self, grid: Tensor) -> Tensor:  # (frames, rows, columns, channels), in and out
        planes, padding = grid.contiguous().permute(0, 3, 1, 2), self.kernel_size[0] // 2
        return conv2d(planes, self.weight, padding=padding, groups=self.groups).permute(0, 2, 3, 1)


def backbone(shape: Architecture, *, imagenet: bool = False) -> nn.Module:
    """Pictures in, the last feature map out."""
    network: Any = timm.create_model(
        IMAGENET, pretrained=imagenet, num_classes=0, global_pool="", output_stride=shape.stride
    )
    if shape.stages < len(network.blocks):
        network.blocks = network.blocks[: shape.stages]
        network.conv_head = nn.Conv2d(
            network.blocks[-1][-1].bn3.num_features, FEATURES, 1, bias=False
        )
        network.bn2.reset_parameters()
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Conv2d) and layer.dilation == (2, 2):
            network.set_submodule(name, Dilated(layer))
    return MapBackbone(network, len(shape.masks)) if shape.masks else network


class Network(nn.Module):
    def __init__(self, shape: Architecture, *, dropout: float = 0, imagenet: bool = False) -> None:
        super().__init__()
        width = MAP_FEATURES if shape.masks else FEATURES * shape.members
        self.shape = shape
        self.members = nn.ModuleList(
            backbone(shape, imagenet=imagenet) for _ in range(shape.members)
        )
        self.joined = nn.Identity()  # The layer that heatmaps are taken at.
        self.dropout = nn.Dropout(dropout)
        self.hidden = nn.Linear(width, shape.hidden) if shape.hidden else None
        self.head = nn.Linear(shape.hidden or width, shape.outputs)
        self.gate = nn.Linear(width, len(SUBJECTS)) if shape.gate else None

    def features(self, pictures: Tensor) -> Tensor:
        maps: Tensor = self.joined(torch.cat([member(pictures) for member in self.members], 1))
        return maps

    def classify(self, pooled: Tensor) -> Tensor:
        pooled = self.dropout(pooled)
        logits: Tensor = self.head(self.hidden(pooled).relu() if self.hidden else pooled)
        return logits

    def forward(self, pictures: Tensor) -> Tensor:
        return self.classify(self.features(pictures).mean((2, 3)))

    def outline(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """A lung map's logits: of its masks, and of each sign being in the frame."""
        rows, side = self.features(pictures), pictures.shape[-1] // 2
        masks = rows[:, :-MAP_FEATURES].unflatten(1, (-1, side, side))
        return masks, self.classify(rows[:, -MAP_FEATURES:])

    @classmethod
    def from_bundle(cls, bundle: Bundle, *, dropout: float = 0) -> "Network":
        network = cls(bundle.card.architecture, dropout=dropout)
        try:
            network.load_state_dict({k: torch.from_numpy(v) for k, v in bundle.weights().items()})
        except RuntimeError:
            raise BadBundle(f"The weights of {bundle.card.name} do not fit its card.") from None
        return network.eval()

    def to_bundle(self, card: Card) -> Bundle:
        state = self.state_dict().items()
        return Bundle.pack(card, {k: v.cpu().numpy() for k, v in state if v.is_floating_point()})
