"""The network that a training of the map starts from."""

from typing import Any

from torch import nn

from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.card import Architecture
from inference.runtime.networks import Network
from inference.runtime.signs import B_LINES, MASKS, SIGNS

SHAPE = Architecture(stride=16, stages=5, outputs=len(SIGNS), masks=MASKS)
RARE = -3.0  # the log-odds at which each pixel starts


def starting_network(base: Bundle | None, dropout: float) -> Network:
    """A new map takes the starters' trunk, which already knows ultrasound."""
    if base:
        network = Network.from_bundle(base, dropout=dropout)
    else:
        network = Network(SHAPE, dropout=dropout)
        trunk = Network.from_bundle(Bundle.load(STARTERS / B_LINES)).members[0]
        network.members[0].load_state_dict(trunk.state_dict(), strict=False)
        nn.init.constant_(network.get_parameter("members.0.outline.bias"), RARE)
    _spare_slow_gradients(network)
    return network


def _spare_slow_gradients(network: Network) -> None:
    """On a CPU, the gradients of depthwise convolutions would take over half of the time."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.requires_grad_(False)
    # Through a strided one they are slowest. None need pass the first, and the second can give
    # the same numbers by dropping every other row and column.
    for name in ("conv_pw", "bn1"):
        network.get_submodule(f"members.0.blocks.2.0.{name}").requires_grad_(False)
    strided: Any = network.get_submodule("members.0.blocks.3.0.conv_dw")
    strided.stride = (1, 1)
    strided.register_forward_hook(lambda layer, inputs, output: output[..., ::2, ::2])
